package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

const keepTheTiming = "keep when the work is done, and what waits for it"

// idleWait matches waiting for nothing, and a loop that does not wait for its body.
var idleWait = byLanguage{
	source.JavaScript: lazy(`^await ?(Promise\.resolve\((null|undefined|0)?\)|null|undefined|0|true)$|\.forEach\(async\b`),
	source.Python:     lazy(`^await (asyncio|anyio|trio)\.sleep\(0\)$`),
}

var aboutLoop = lazy(`await.*loop`)

func isAboutWaiting(f *flag) bool { return strings.Contains(f.Message, "await") }

// checkTiming finds work that is all still there, but is done, awaited or given up at another time.
func (r *region) checkTiming() {
	for _, old := range r.dropped {
		now := r.became(old)
		switch {
		case now == nil || now.File != r.after:
		case old.Key == "defer "+now.Key && isUsedBelow(now):
			r.object(review(substance, "%s runs at once, and code below it still uses %s", keepTheTiming), now.Line, quote(now), quoteText(now.Tokens[0].Text))
		case old.Key == "await "+now.Key && r.gained.keywords["await"] == 0 && slices.ContainsFunc(r.flagged[old], func(f *flag) bool { return f.asks(aboutLoop) }):
			r.object(review(substance, "nothing waits for %s any more", keepTheTiming), now.Line, quote(now))
		}
	}
	for _, f := range r.flags {
		if loop := r.loopEndedByFailure(f.statement()); loop != nil {
			r.object(review(substance, "%s now ends at the first failure, where it went on", keepTheTiming), loop.Line, quote(loop))
		}
	}
}

func isUsedBelow(call *statement) bool {
	for s := call.Next(); s != nil && call.Tokens.At(1).Is("."); s = s.Next() {
		if s.Mentions(call.Tokens[0].Text) {
			return true
		}
	}
	return false
}

// loopEndedByFailure gives the loop that a handler stood in and let go on, if its try is now around that loop.
func (r *region) loopEndedByFailure(handler *statement) *statement {
	if handler != nil && handler.Kind == source.Try {
		handler = handler.Next()
	}
	if handler == nil || handler.Kind != source.Handler || handler.Parent == nil || handler.Parent.Kind != source.Loop || len(handler.Children) == 0 {
		return nil
	}
	last := handler.Children[len(handler.Children)-1]
	if last.Kind == source.Throw || last.Kind == source.Return && !strings.HasPrefix(last.Key, "continue") {
		return nil
	}
	loop := r.became(handler.Parent)
	if loop == nil || loop.File != r.after || loop.Parent == nil || loop.Parent.Kind != source.Try || handler.Parent.Parent != nil && handler.Parent.Parent.Kind == source.Try ||
		slices.ContainsFunc(loop.All(), func(s *statement) bool { return s.Kind == source.Try }) {
		return nil
	}
	return loop
}
