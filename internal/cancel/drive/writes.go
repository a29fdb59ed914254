package drive

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser"
	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/text"
)

const (
	// lateTime is how long after an action a write still counts as its doing.
	lateTime = 3 * time.Second
	// maxRounds bounds the repeats of one action, each of which needs a new yes.
	maxRounds      = 4
	maxShownFields = 12
)

// review asks about the writes that the last action had stopped, and on a yes repeats it.
func (s *Session) review(ctx context.Context) error {
	if s.page.Dialog != nil || s.last == nil {
		return nil
	}
	s.guard.Revoke()
	stopped := s.withoutChatter(s.guard.Stopped())
	if s.move.From != "" && s.page.URL != s.move.From && s.Service.LeadsOn(s.page) {
		s.last.setAside = stopped
		return nil
	}
	return s.negotiate(ctx, stopped)
}

// withoutChatter drops, for good, the writes that a working page makes as it loads.
func (s *Session) withoutChatter(stopped []guard.Write) []guard.Write {
	if s.last != nil && !s.Service.LeadsOn(s.page) {
		return stopped
	}
	return slices.DeleteFunc(stopped, func(write guard.Write) bool {
		if write.OnLoad {
			s.disregard(write)
		}
		return write.OnLoad
	})
}

func (s *Session) disregard(writes ...guard.Write) {
	s.guard.Disregard(writes...)
	for _, write := range writes {
		s.notef("The page sends %s by itself. That is dropped, unless allow_writes lists it.", text.Clip(text.Line(write.String()), 200))
	}
}

// negotiate gets a yes for each stopped write and repeats the action, until the page is content.
func (s *Session) negotiate(ctx context.Context, stopped []guard.Write) error {
	var wanted [][]guard.Write
	for range maxRounds {
		sent := s.ledger.sent().approved
		asked := slices.DeleteFunc(slices.Clone(stopped), func(write guard.Write) bool { return write.Repeats(sent) })
		// A page may reach the wanted write only by way of one that it has sent before.
		again := len(asked) == 0
		if again && (len(wanted) == 0 || len(stopped) == 0) {
			return unsent(wanted)
		} else if again {
			asked = stopped
		}
		if len(sent) > 0 {
			if err := s.checkAccount(ctx); err != nil || s.isCancelled() {
				return err
			}
		}
		earlier := len(wanted)
		for _, write := range asked {
			if err := s.approve(ctx, s.questionOf(write, again)); err != nil {
				return err
			}
			// A write that differs each time is permitted by what its sendings have in common.
			if i := slices.IndexFunc(wanted[:earlier], func(samples []guard.Write) bool { return write.SameShape(samples[0]) }); i >= 0 && !again {
				wanted[i] = append(wanted[i], write)
			} else {
				wanted = append(wanted, []guard.Write{write})
			}
		}
		if err := s.repeat(ctx, wanted); err != nil || s.page.Dialog != nil {
			return err
		}
		wanted, stopped = s.guard.Revoke(), s.withoutChatter(s.guard.Stopped())
	}
	return unsent(wanted)
}

func unsent(wanted [][]guard.Write) error {
	if len(wanted) == 0 {
		return nil
	}
	return refusef("%s was approved, but the page did not send it again", service.Quote(wanted[0][0].String()))
}

func (s *Session) questionOf(write guard.Write, again bool) question {
	q := question{text: "Send " + write.String(), details: []string{"Stopped on  " + s.last.order.Step.String()}}
	if again {
		q.text += " a second time"
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(write.Fields)) {
		value := text.Clip(s.browser.Mask(write.Fields[name]), 80)
		if browser.SecretName.MatchString(name) {
			value = browser.Hidden
		}
		fields = append(fields, text.Clip(name, 40)+"="+value)
	}
	if extra := len(fields) - maxShownFields; extra > 0 {
		fields = append(fields[:maxShownFields], fmt.Sprintf("and %d more", extra))
	}
	if len(fields) > 0 {
		q.details = append(q.details, "Fields      "+strings.Join(fields, ", "))
	}
	return q
}
