package cancel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/cancel/drive"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/provider"
)

// A tool is one of the few that a model gets, none of which passes its arguments on to the server.
type tool struct {
	name, description string
	// properties and required are the insides of its JSON Schema.
	properties string
	required   []string
	order      func(*pilot, arguments) (drive.Order, error)
}

const target = `"target":{"type":"string"}`

var tools = []tool{
	{"browser_click", "Click the element whose ref is target.", target, []string{"target"}, (*pilot).click},
	{"browser_type", "Replace a field's text.", target + `,"text":{"type":"string"}`, []string{"target", "text"}, (*pilot).typeText},
	{"browser_select_option", "Choose options in a list.", target + `,"values":{"type":"array","items":{"type":"string"}}`, []string{"target", "values"}, (*pilot).selectOption},
	{"browser_navigate", "Open one of the service's URLs.", `"url":{"type":"string"}`, []string{"url"}, (*pilot).navigate},
	{"browser_snapshot", "Look at the page again.", ``, nil, (*pilot).wait},
	{"browser_wait_for", "Wait some seconds, or for text to come or go.", `"time":{"type":"number"},"text":{"type":"string"},"textGone":{"type":"string"}`, nil, (*pilot).wait},
	{"browser_handle_dialog", "Answer the open dialog.", `"accept":{"type":"boolean"}`, []string{"accept"}, (*pilot).answerDialog},
	{"browser_tabs", "List the tabs, or switch to one.", `"action":{"type":"string","enum":["list","select"]},"index":{"type":"integer"}`, []string{"action"}, (*pilot).switchTab},
	{"complete_task", "End the task. A success is checked.", `"status":{"type":"string","enum":["success","failed"]},"reason":{"type":"string"}`, []string{"status", "reason"}, (*pilot).complete},
	{"request_human_approval", "Ask the owner when in doubt. A no ends the task.", `"action":{"type":"string"},"reason":{"type":"string"}`, []string{"action", "reason"}, (*pilot).askOwner},
}

// arguments holds those of every tool.
type arguments struct {
	Target, Ref, Text, TextGone, URL string
	Action, Status, Reason           string
	Values                           []string
	Time                             float64
	Accept                           *bool
	Index                            *int
}

func (p *pilot) tools() []agent.Tool {
	offered := make([]agent.Tool, len(tools))
	for i, t := range tools {
		required := ""
		if t.required != nil {
			required = `,"required":["` + strings.Join(t.required, `","`) + `"]`
		}
		offered[i] = agent.Tool{
			Tool: provider.Tool{
				Name: t.name, Description: t.description,
				Parameters: json.RawMessage(`{"type":"object","properties":{` + t.properties + `}` + required + `}`),
			},
			Run:              func(ctx context.Context, given json.RawMessage) agent.Result { return p.call(ctx, t.name, given) },
			ParameterAliases: map[string]string{"ref": "target"},
		}
	}
	return offered
}

// orderOf turns a call into an order, or says why it is none.
func (p *pilot) orderOf(name string, given json.RawMessage) (drive.Order, error) {
	var a arguments
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(given, &a)); ok {
		return drive.Order{}, fmt.Errorf("%s has the wrong type", strings.ToLower(wrong.Field))
	}
	return tools[slices.IndexFunc(tools, func(t tool) bool { return t.name == name })].order(p, a)
}

// refOf allows for a ref as the snapshot writes it.
func refOf(target string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.Trim(target, "[] "), "ref="), "@")
}

// aim binds a step to the element that the model saw. What the model calls it counts for nothing.
func (p *pilot) aim(step service.Step, target string) (drive.Order, error) {
	element := p.page.Find(refOf(target))
	if element == nil {
		return drive.Order{}, fmt.Errorf("the target %s is not a ref of the current page", service.Quote(target))
	}
	return drive.Bind(step, p.page, element), nil
}

func (p *pilot) click(a arguments) (drive.Order, error) {
	return p.aim(service.Step{Click: a.Target}, a.Target)
}

func (p *pilot) typeText(a arguments) (drive.Order, error) {
	return p.aim(service.Step{Type: a.Target, Text: a.Text}, a.Target)
}

func (p *pilot) selectOption(a arguments) (drive.Order, error) {
	if len(a.Values) == 0 {
		return drive.Order{}, errors.New("values is missing")
	}
	return p.aim(service.Step{Select: a.Target, Values: a.Values}, a.Target)
}

func (p *pilot) navigate(a arguments) (drive.Order, error) {
	wanted := strings.TrimSuffix(p.Service.URL(service.Address(strings.TrimSpace(a.URL))), "/")
	for _, address := range p.Service.Openable() {
		if wanted == strings.TrimSuffix(address, "/") {
			return drive.Order{Verb: drive.Act, Step: service.Step{Open: service.Address(address)}}, nil
		}
	}
	return drive.Order{}, fmt.Errorf("only %s may be opened; reach other pages by clicking", strings.Join(p.Service.Openable(), " and "))
}

func (p *pilot) wait(a arguments) (drive.Order, error) {
	if strings.TrimSpace(a.Text) != "" {
		return drive.Order{Verb: drive.Act, Step: service.Step{Wait: a.Text}, Seconds: a.Time}, nil
	}
	return drive.Order{Verb: drive.Look, Seconds: max(a.Time, 0), Gone: a.TextGone}, nil
}

func (p *pilot) answerDialog(a arguments) (drive.Order, error) {
	if a.Accept == nil {
		return drive.Order{}, errors.New("accept is missing")
	}
	answer := service.Dismiss
	if *a.Accept {
		answer = service.Accept
	}
	return drive.Order{Verb: drive.Act, Step: service.Step{Dialog: answer}}, nil
}

func (p *pilot) switchTab(a arguments) (drive.Order, error) {
	switch {
	case a.Action == "list", a.Action == "" && a.Index == nil:
		return drive.Order{Verb: drive.Look}, nil
	case a.Action != "select" && a.Action != "":
		return drive.Order{}, errors.New("action must be list or select")
	case a.Index == nil || *a.Index < 0 || *a.Index >= max(len(p.page.Tabs), 1):
		return drive.Order{}, errors.New("index must be that of an open tab")
	}
	return drive.Order{Verb: drive.Act, Step: service.Step{Tab: a.Index}}, nil
}

// A surrender is the reason that a model gives for ending without success.
type surrender string

func (s surrender) Error() string { return string(s) }

func (p *pilot) complete(a arguments) (drive.Order, error) {
	switch strings.ToLower(a.Status) {
	case "success":
		return drive.Order{Verb: drive.Verify}, nil
	case "failed":
		return drive.Order{}, surrender(a.Reason)
	}
	return drive.Order{}, errors.New("status must be success or failed")
}

func (p *pilot) askOwner(a arguments) (drive.Order, error) {
	if strings.TrimSpace(a.Action) == "" {
		return drive.Order{}, errors.New("action is missing")
	}
	question := a.Action
	if a.Reason != "" {
		question += " (" + a.Reason + ")"
	}
	return drive.Order{Verb: drive.Ask, Question: question}, nil
}
