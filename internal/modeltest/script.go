package modeltest

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Parse reads a script of rules. The first rule whose conditions all hold gives
// the reply; a request that matches none is refused with a 400.
//
//	when task 'store\.go:12' turn 1
//	call edit_file {"path": "store.go",
//	    "old_text": "a", "new_text": "b"}
//	call complete {"summary": "done"}
//
//	when last 'button "Finish" \[ref=(?P<ref>\w+)\]'
//	call browser_click {"target": "${ref}"}
//
// Conditions: task, last or text REGEXP (see Request; ^ and $ match at lines),
// model REGEXP, tool NAME (is offered), turn N, and times N (the rule serves
// that many requests). "not" before a condition reverses it. A named group is
// available to the reply as ${name}. Replies before any "when" always apply.
//
// Replies: say TEXT (one line; repeat it), call NAME ARGUMENTS, think TEXT,
// delay DURATION, status CODE, retry-after VALUE, fault NAME, raw BODY, and
// usage INPUT OUTPUT [CACHED]. An indented line continues the line above.
func Parse(source string) (Script, error) {
	var rules []*rule
	for _, line := range logicalLines(source) {
		verb, rest, _ := strings.Cut(line, " ")
		if verb == "when" || rules == nil {
			rules = append(rules, &rule{left: -1})
		}
		current := rules[len(rules)-1]
		var err error
		if verb == "when" {
			err = current.readConditions(rest)
		} else {
			err = current.readReply(verb, rest)
		}
		if err != nil {
			return nil, fmt.Errorf("model script: %q: %w", line, err)
		}
	}
	var mu sync.Mutex
	return func(req Request) Reply {
		mu.Lock()
		defer mu.Unlock()
		for _, r := range rules {
			if reply, ok := r.answer(req); ok {
				return reply
			}
		}
		return Reply{Status: http.StatusBadRequest, Text: fmt.Sprintf("no rule of the model script matches turn %d: %s", req.Turn, req.Last())}
	}, nil
}

func logicalLines(source string) []string {
	var lines []string
	for line := range strings.Lines(source) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.TrimSpace(line) == "", line[0] == '#':
		case (line[0] == ' ' || line[0] == '\t') && lines != nil:
			lines[len(lines)-1] += " " + strings.TrimSpace(line)
		default:
			lines = append(lines, line)
		}
	}
	return lines
}

// A condition tests a request, and may record named groups.
type condition func(req Request, groups map[string]string) bool

type rule struct {
	conditions []condition
	left       int // uses; negative for no limit
	said       []string
	reply      Reply
}

var conditionSyntax = regexp.MustCompile(`^\s*(not\s+)?(\w+)\s+(?:'((?:[^']|'')*)'|(\S+))`)

func (r *rule) readConditions(rest string) error {
	for strings.TrimSpace(rest) != "" {
		match := conditionSyntax.FindStringSubmatch(rest)
		if match == nil {
			return fmt.Errorf("%q is not a condition and its value", rest)
		}
		rest = rest[len(match[0]):]
		wanted, name, value := match[1] == "", match[2], strings.ReplaceAll(match[3], "''", "'")+match[4]
		if name == "times" {
			if _, err := fmt.Sscan(value, &r.left); err != nil {
				return err
			}
			continue
		}
		holds, err := newCondition(name, value)
		if err != nil {
			return err
		}
		r.conditions = append(r.conditions, func(req Request, groups map[string]string) bool { return holds(req, groups) == wanted })
	}
	return nil
}

var subjects = map[string]func(Request) string{
	"task":  Request.Task,
	"last":  Request.Last,
	"text":  Request.Text,
	"model": func(r Request) string { return r.Model },
}

func newCondition(name, value string) (condition, error) {
	switch {
	case name == "turn":
		turn, err := strconv.Atoi(value)
		return func(req Request, _ map[string]string) bool { return req.Turn == turn }, err
	case name == "tool":
		return func(req Request, _ map[string]string) bool {
			return slices.Contains(req.Tools, offeredAs(value, req.Tools))
		}, nil
	case subjects[name] == nil:
		return nil, fmt.Errorf("unknown condition %q", name)
	}
	pattern, err := regexp.Compile("(?m)" + value)
	return func(req Request, groups map[string]string) bool {
		match := pattern.FindStringSubmatch(subjects[name](req))
		for i, text := range match {
			if group := pattern.SubexpNames()[i]; group != "" {
				groups[group] = text
			}
		}
		return match != nil
	}, err
}

func (r *rule) readReply(verb, rest string) (err error) {
	switch reply := &r.reply; verb {
	case "say":
		r.said = append(r.said, rest)
	case "call":
		name, arguments, given := strings.Cut(rest, " ")
		if !given {
			arguments = "{}"
		}
		reply.Calls = append(reply.Calls, Call{Name: name, Arguments: arguments})
	case "think":
		reply.Reasoning = rest
	case "raw":
		reply.Raw = rest
	case "retry-after":
		reply.RetryAfter = rest
	case "delay":
		reply.Delay, err = time.ParseDuration(rest)
	case "status":
		reply.Status, err = strconv.Atoi(rest)
	case "usage":
		_, err = fmt.Sscan(rest+" 0", &reply.Usage.Input, &reply.Usage.Output, &reply.Usage.Cached)
	case "fault":
		if reply.Fault = Fault(rest); !slices.Contains(faults, reply.Fault) {
			err = fmt.Errorf("the faults are %v", faults)
		}
	default:
		err = errors.New("unknown directive")
	}
	return err
}

func (r *rule) answer(req Request) (Reply, bool) {
	if r.left == 0 {
		return Reply{}, false
	}
	groups := map[string]string{}
	for _, holds := range r.conditions {
		if !holds(req, groups) {
			return Reply{}, false
		}
	}
	r.left--
	var pairs []string
	for name, text := range groups {
		pairs = append(pairs, "${"+name+"}", text)
	}
	expand := strings.NewReplacer(pairs...).Replace
	reply := r.reply
	reply.Text = expand(strings.Join(r.said, "\n"))
	reply.Calls = slices.Clone(reply.Calls)
	for i := range reply.Calls {
		reply.Calls[i].Arguments = expand(reply.Calls[i].Arguments)
	}
	return reply, true
}
