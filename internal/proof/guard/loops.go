package guard

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

var (
	loopWords = []string{"for", "while", "loop", "until", "do", "in", "..."}
	// pipelineWords build a collection in one expression, and filterWords leave some of it out.
	pipelineWords = []string{"for", "map", "flatMap", "flat_map", "filter", "filter_map", "collect", "reduce", "fold", "fromEntries"}
	filterWords   = []string{"if", "filter", "filter_map", "flatMap", "?"}
	// filling calls put a value into a collection.
	filling = source.Words("add insert put set update setdefault push_str")
)

// dropsLoop tells whether a loop went, and nothing that could do its work came: no other loop, call, spread or glob.
func (r *region) dropsLoop(s *statement, shared *pool) bool {
	if now := r.became(s); s.Kind != source.Loop || now != nil && now.Kind == source.Loop || r.inTest(s) || !r.survives() || len(r.fresh) == 0 || len(shared.statements) > 0 {
		return false
	}
	asked := func(inner *statement) bool {
		return r.targetOn(inner, restyled, needless, redundant, unused, emptyBlock)
	}
	takesOver := func(fresh *statement) bool {
		return fresh.Tokens.Count(loopWords...) > 0 || fresh.File.Language == source.Shell && strings.Contains(fresh.Shape(), "*")
	}
	return !slices.ContainsFunc(s.All(), asked) && !slices.ContainsFunc(r.fresh, takesOver) && (len(r.gained.beyond(r.lost).calls) == 0 || r.dropsShellFilter(s)) &&
		!slices.ContainsFunc(s.Children, func(inner *statement) bool { return r.moved[inner] != nil })
}

var shellFilters = strings.Fields("if case [ [[ test grep awk sed find")

// dropsShellFilter tells whether a loop chose among its items, and the commands in its place cannot.
func (r *region) dropsShellFilter(loop *statement) bool {
	chooses := func(s *statement) bool { return s.Tokens.Count(shellFilters...) > 0 }
	return loop.File.Language == source.Shell && slices.ContainsFunc(loop.All()[1:], chooses) && !slices.ContainsFunc(r.fresh, chooses)
}

// fillsOwnCollection tells whether a statement calls a method of a variable whose definition the patch rewrote too.
func (r *region) fillsOwnCollection(s *statement) bool {
	return slices.ContainsFunc(r.dropped, func(other *statement) bool {
		return other.Kind == source.Plain && slices.Contains(other.Binds(), s.Tokens.At(0).Text)
	})
}

// joinsPipeline tells whether a statement stood in a loop that is now one expression, with a filter if it was a condition.
func (r *region) joinsPipeline(s *statement) bool {
	inFormerLoop := s.Within(func(outer *statement) bool {
		return outer.Kind == source.Loop && (r.became(outer) == nil || r.became(outer).Kind != source.Loop)
	})
	return inFormerLoop && slices.ContainsFunc(r.fresh, func(fresh *statement) bool {
		return fresh.Kind != source.Loop && fresh.Tokens.Count(pipelineWords...) > 0 && (s.Kind != source.Branch || fresh.Tokens.Count(filterWords...) > 0)
	})
}

var iterating = source.Words("reduce forEach map filter find some every sum any all fold for_each")

// unrollsPipeline tells whether a call that went through a collection gave way to a loop.
func (r *region) unrollsPipeline(s *statement, call string) bool {
	picks := call == "filter" || call == "find" || call == "some" || call == "every"
	asksAnew := func(inner *statement) bool {
		return inner.Kind == source.Branch && (r.was(inner) == nil || r.was(inner).Key != inner.Key)
	}
	return iterating[call] && slices.ContainsFunc(r.hunkOf[s].Added, func(fresh *statement) bool {
		return fresh.Kind == source.Loop && (!picks || slices.ContainsFunc(fresh.All(), asksAnew)) && (r.was(fresh) == nil || r.was(fresh).Kind != source.Loop)
	})
}

// choosers can do the work of a filter.
var choosers = []string{
	"if", "?", "&&", "||", "case", "match", "filter", "filter_map", "flatMap", "flat_map", "flatten", "find", "findLast", "findIndex", "find_map", "some", "every", "any", "all",
	"count", "position", "retain", "includes", "anyMatch", "noneMatch", "removeIf",
}

// dropsFilter tells whether a statement left out some of a collection, and no new code does.
func (r *region) dropsFilter(s *statement, shared *pool) bool {
	filters := factsOf(s).calls["filter"] > 0 || s.File.Language == source.Python && s.Kind != source.Branch && s.Tokens.Has("for") && s.Tokens.Count("if") > s.Tokens.Count("else")
	chooses := func(fresh *statement) bool { return fresh.Tokens.Count(choosers...) > 0 }
	return filters && r.survives() && !r.callsAnew(r.gained) && !r.targetOn(s, needless, redundant) && !r.fixDrops(s, "filter") && !r.fixDrops(s, "if") &&
		!slices.ContainsFunc(r.fresh, chooses) && !slices.ContainsFunc(shared.statements, chooses) && r.sharesVariable(s).calls["filter"] == 0
}
