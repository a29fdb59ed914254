package answer

import (
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

// A Decision is a model's answer at a gate.
type Decision struct {
	Approved bool
	Feedback string
	// Suggestion is the approver's own version of what it judged, if it gave one.
	Suggestion string
}

const maxStandInFeedback = 500

var (
	decisionLine = regexp.MustCompile("(?im)^[ \t*#`]*DECISION[ \t*`]*:[ \t*`]*(.*?)[ \t*`.]*$")
	feedbackMark = regexp.MustCompile("(?im)^[ \t*#]*FEEDBACK[ \t*]*:\\**")
	contentMark  = regexp.MustCompile("(?im)^[ \t*#]*SUGGESTED_CONTENT[ \t*]*:\\**")
)

// Decide reads an approver's reply. Only a DECISION line that says APPROVED, and no other that
// says otherwise, approves; whatever cannot be read rejects.
func Decide(reply string) Decision {
	var decision Decision
	if at := contentMark.FindStringIndex(reply); at != nil {
		reply, decision.Suggestion = reply[:at[0]], strings.TrimSpace(reply[at[1]:])
	}
	for _, match := range decisionLine.FindAllStringSubmatch(reply, -1) {
		if strings.HasPrefix(match[1], "<") {
			continue // The prompt's placeholder, echoed.
		}
		if decision.Approved = strings.EqualFold(match[1], "APPROVED"); !decision.Approved {
			break
		}
	}
	if marks := feedbackMark.FindAllStringIndex(reply, -1); marks != nil {
		decision.Feedback = strings.TrimSpace(reply[marks[len(marks)-1][1]:])
	}
	if decision.Feedback == "" && !decision.Approved {
		decision.Feedback = text.Clip(strings.TrimSpace(reply), maxStandInFeedback)
	}
	if decision.Feedback == "" && !decision.Approved {
		decision.Feedback = "the approver's reply was empty"
	}
	return decision
}
