package drive

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/cancel/wording"
)

var (
	aboutCookies = regexp.MustCompile(`(?i)cookie|\bconsent\b|\bgdpr\b|your privacy`)
	// bannerAnswer matches the labels of a banner's buttons, and refusal those that agree to the least.
	bannerAnswer = regexp.MustCompile(`(?i)cookie|^\W*(i |yes, )?(accept|agree|allow|ok|okay|got it|understand|close|dismiss|save|` +
		`confirm (my )?choices|reject|decline|deny|refuse|only|necessary|essential|alle|nur|akzeptieren|ablehnen|tout)\b`)
	refusal = regexp.MustCompile(`(?i)reject|decline|deny|refuse|necessary|essential|ablehnen`)
	ofDeal  = regexp.MustCompile(`(?i)\p{Sc}|\b(offer|discount|plan|price|month|year|membership|subscription)\b`)
)

// inBanner reports whether an element answers a cookie banner: its label is such an answer, and the
// nearest words around it are about cookies.
func inBanner(page snapshot.Page, element snapshot.Element) bool {
	label := element[0].Name + " " + element.Text()
	if !bannerAnswer.MatchString(strings.TrimSpace(label)) || ofDeal.MatchString(label) || wording.Grave.In(label) {
		return false
	}
	if aboutCookies.MatchString(label) {
		return true
	}
	for _, around := range page.Around(element[0].Ref) {
		if words := proseNear(around, element); words != "" {
			return aboutCookies.MatchString(words)
		}
	}
	return aboutCookies.MatchString(proseNear(append(snapshot.Element{{}}, page.Nodes...), element))
}

// proseNear returns the name of a container, and its last words before an element or else its first after.
func proseNear(container, element snapshot.Element) string {
	at := slices.IndexFunc(container, func(n snapshot.Node) bool { return n.Ref == element[0].Ref })
	isProse := func(n snapshot.Node) bool { return n.Text != "" && !n.IsControl() && !strings.HasPrefix(n.Role, "/") }
	var words []string
	for _, node := range slices.Backward(container[:max(at, 0)]) {
		if isProse(node) || node.Role == "heading" {
			// A link may split a banner's sentence, but another text's paragraph is not the banner's.
			if words = append(words, node.Name+node.Text); node.Role != "text" && len(node.Text) > 1 || len(words) > 2 {
				break
			}
		}
	}
	if i := slices.IndexFunc(container[at+1:], isProse); len(words) == 0 && i >= 0 {
		words = append(words, container[at+1+i].Text)
	}
	if small := container.Text(); len(words) > 0 && len(small) < 1500 && !ofDeal.MatchString(small) && !wording.Quit.In(small) {
		words = append(words, small)
	}
	return strings.TrimSpace(container[0].Name + " " + strings.Join(words, " "))
}

func covered(err error) bool {
	return err != nil && strings.Contains(err.Error(), "intercepts pointer events")
}

// pastBanner answers a cookie banner that covers a step's element, and takes the step. With no such
// banner it returns the error of the first try.
func (s *Session) pastBanner(ctx context.Context, step service.Step, element snapshot.Element, first error) error {
	answers := s.page.Elements(func(e snapshot.Element) bool { return e[0].Role == "button" && inBanner(s.page, e) })
	if len(answers) == 0 || s.last.cause.Consent {
		return first
	}
	answer := answers[max(0, slices.IndexFunc(answers, func(e snapshot.Element) bool { return refusal.MatchString(e.Label()) }))]
	order, click := Bind(step, s.page, element), service.Step{Click: answer.Label()}
	s.notef("A cookie banner covers the page, so pawl clicks %s.", service.Quote(click.Click))
	cause := s.last.cause
	permits, approved := s.guard.Revoke()
	s.guard.Begin(s.causeOf(click, answer))
	if err := s.send(ctx, click, answer); err != nil {
		return err
	}
	s.guard.Discard(nil)
	element, err := s.find(ctx, order)
	if err != nil {
		return err
	}
	cause.Approved = approved
	s.guard.Permit(cause, permits)
	return s.send(ctx, step, element)
}
