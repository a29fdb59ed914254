package service

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/text"
)

// A Step is one thing to do in the browser. Exactly one of its first seven fields is set.
type Step struct {
	Source config.Position `json:"-"`

	// Click, Type and Select name an element.
	Click  string `json:"click,omitempty"`
	Type   string `json:"type,omitempty"`
	Select string `json:"select,omitempty"`
	// Dialog is Accept or Dismiss.
	Dialog string  `json:"dialog,omitempty"`
	Tab    *int    `json:"tab,omitempty"`
	Open   Address `json:"open,omitempty"`
	// Wait is text that must appear.
	Wait string `json:"wait,omitempty"`

	Text   string      `json:"text,omitempty"`
	Values config.List `json:"values,omitempty"`
	// Role and Nth, which counts from 1, tell elements of one name apart.
	Role string `json:"role,omitempty"`
	Nth  int    `json:"nth,omitempty"`
	// Optional skips the step if its element is not on the page.
	Optional bool `json:"optional,omitempty"`
}

// The answers to a dialog.
const (
	Accept  = "accept"
	Dismiss = "dismiss"
)

// unnamed is how a step names an element that has neither name nor text.
const unnamed = "(unnamed)"

func (s Step) check() error {
	set := []bool{s.Click != "", s.Type != "", s.Select != "", s.Dialog != "", s.Tab != nil, s.Open != "", s.Wait != ""}
	switch {
	case len(slices.DeleteFunc(set, func(is bool) bool { return !is })) != 1:
		return invalid(s.Source, "a step must do one thing", "give it one of click, type, select, dialog, tab, open and wait")
	case s.Dialog != "" && s.Dialog != Accept && s.Dialog != Dismiss:
		return invalid(s.Source, fmt.Sprintf("unknown answer %q to a dialog", s.Dialog), "write accept or dismiss")
	case (s.Select != "") != (len(s.Values) > 0):
		return invalid(s.Source, "select and values go together", "name the list with select, and its options with values")
	case s.Text != "" && s.Type == "":
		return invalid(s.Source, "text needs a field", "name the field with type")
	case snapshot.Mentions(s.Type, []string{"password", "passphrase"}) != "":
		return invalid(s.Source, "a step may not type a password", "remove it; pawl hands the browser to you for that")
	case s.Nth < 0 || s.Tab != nil && *s.Tab < 0:
		return invalid(s.Source, "a number is negative", "count nth from 1, and tabs from 0")
	}
	return nil
}

// Target returns the name of the element that the step acts on, or "".
func (s Step) Target() string { return cmp.Or(s.Click, s.Type, s.Select) }

// String says what the step does, in a line that is safe to show.
func (s Step) String() string {
	target := strings.TrimSpace(s.Role + " " + Quote(s.Target()))
	switch {
	case s.Click != "":
		return "click " + target
	case s.Type != "":
		return fmt.Sprintf("type %s into %s", Quote(s.Text), target)
	case s.Select != "":
		return fmt.Sprintf("select %s in %s", Quote(strings.Join(s.Values, ", ")), target)
	case s.Dialog != "":
		return s.Dialog + " the dialog"
	case s.Tab != nil:
		return fmt.Sprintf("switch to tab %d", *s.Tab)
	case s.Open != "":
		return "open " + text.Line(string(s.Open))
	}
	return "wait for " + Quote(s.Wait)
}

const maxQuoteBytes = 160

// Quote returns untrusted text as one short quoted line.
func Quote(s string) string {
	return fmt.Sprintf("%q", text.Clip(strings.Join(strings.Fields(s), " "), maxQuoteBytes))
}

// NameOf returns the name by which a step refers to an element.
func NameOf(element snapshot.Element) string { return cmp.Or(element.Label(), unnamed) }

// Locate finds the step's element: a control of that very name, else the only control that
// mentions it, else the innermost element of that name. It returns nil if there is none.
func (s Step) Locate(page snapshot.Page) snapshot.Element {
	matches := s.matches(page)
	if index := max(s.Nth, 1) - 1; index < len(matches) {
		return matches[index]
	}
	return nil
}

func (s Step) matches(page snapshot.Page) []snapshot.Element {
	wanted := snapshot.Fold(s.Target())
	named := func(e snapshot.Element) bool { return snapshot.Fold(NameOf(e)) == wanted }
	if s.Role != "" {
		return page.Elements(func(e snapshot.Element) bool { return e[0].Role == s.Role && named(e) })
	}
	suits := func(e snapshot.Element) bool { return e[0].IsControl() && (s.Type == "" || e[0].IsField()) }
	if exact := page.Elements(func(e snapshot.Element) bool { return suits(e) && named(e) }); len(exact) > 0 {
		return exact
	}
	partial := page.Elements(func(e snapshot.Element) bool {
		return suits(e) && strings.Contains(snapshot.Fold(e.Label()+e.Text()), wanted)
	})
	if len(partial) == 1 {
		return partial
	}
	others := page.Elements(func(e snapshot.Element) bool { return e[0].Role != "heading" && named(e) })
	slices.Reverse(others)
	return others
}

// Pin returns the step with the name, role and rank of an element on a page.
func (s Step) Pin(page snapshot.Page, element snapshot.Element) Step {
	for _, target := range []*string{&s.Click, &s.Type, &s.Select} {
		if *target != "" {
			*target = NameOf(element)
		}
	}
	s.Role, s.Nth = element[0].Role, 0
	if index := slices.IndexFunc(s.matches(page), element.Is); index > 0 {
		s.Nth = index + 1
	}
	return s
}

// Aim is Pin with no more role and rank than it takes to find the element again.
func (s Step) Aim(page snapshot.Page, element snapshot.Element) Step {
	pinned := s.Pin(page, element)
	plain := pinned
	if plain.Role, plain.Nth = "", 0; element[0].IsControl() && element.Is(plain.Locate(page)) {
		return plain
	}
	return pinned
}
