package javascript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
)

// splices are insertions into a text. Those at one offset keep the order in which they were made.
type splices []splice

type splice struct {
	at, drop int
	text     string
}

func (s *splices) insert(at int, format string, args ...any) {
	*s = append(*s, splice{at: at, text: fmt.Sprintf(format, args...)})
}

func (s splices) apply(text string) string {
	slices.SortStableFunc(s, func(a, b splice) int { return a.at - b.at })
	var out strings.Builder
	done := 0
	for _, one := range s {
		out.WriteString(text[min(done, one.at):one.at])
		out.WriteString(one.text)
		done = max(done, one.at+one.drop)
	}
	return out.String() + text[done:]
}

// bodyStart returns the offset in a function's block that follows its directives.
func bodyStart(block *syntax.Node) int {
	at := block.Start + 1
	for _, statement := range block.Kids {
		if !statement.Is(syntax.Effect) || !statement.Kids[0].Is(syntax.String) {
			break
		}
		at = statement.End
	}
	return at
}
