package javascript

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare/javascript/syntax"
)

const (
	maxConstants = 48
	maxConstant  = 80
	// mentionDepth is how far from a function its constants are looked for.
	mentionDepth = 2
)

// A subject is a callable for which inputs are derived, with what both sides' code says of them.
type subject struct {
	Callable int `json:"callable"`
	// Functions are those that its calls count for, Needs their sites, and OldNeeds those in the old code.
	Functions []int `json:"functions"`
	Needs     []int `json:"needs,omitempty"`
	OldNeeds  []int `json:"oldNeeds,omitempty"`
	// Early are the needs that count when the module reaches them as it loads.
	Early []int `json:"early,omitempty"`

	Strings []string  `json:"strings,omitempty"`
	Numbers []float64 `json:"numbers,omitempty"`
	Regexps []string  `json:"regexps,omitempty"`
	Keys    []string  `json:"keys,omitempty"`
	// These say that the old code is ready for null and undefined, for NaN, and for promises.
	Nullish bool `json:"nullish"`
	NaN     bool `json:"nan"`
	Waits   bool `json:"waits"`
}

// learn takes in some units, and then those that they mention.
func (s *subject) learn(c *change, units []*unit) {
	for _, u := range units {
		if u.file == c.sides[0] {
			for n := range u.node.All() {
				s.Nullish = s.Nullish || checked(n) != nil
			}
			s.NaN = s.NaN || u.mentionsAny(strings.Fields(`NaN isNaN .isNaN isFinite .isFinite .isInteger Infinity .is`))
			s.Waits = s.Waits || u.mentionsAny(strings.Fields(`await async .then Promise`))
		}
	}
	units = withMentioned(units)
	for _, onlyChanged := range []bool{true, false} {
		for _, u := range units {
			for n := range u.node.All() {
				at := u.file.TokenAt(n.Start)
				isOwn := at < len(u.file.owners) && u.file.owners[at] == u
				if isOwn && (u.file.changed[at] || !onlyChanged) {
					s.note(n)
				}
			}
		}
	}
}

// withMentioned adds to some units those that they use.
func withMentioned(units []*unit) []*unit {
	units = slices.Clone(units)
	for range mentionDepth {
		for _, user := range slices.Clone(units) {
			for _, u := range user.file.units {
				if user.mentionsAny(u.names) && u.role != linkage && !slices.Contains(units, u) {
					units = append(units, u)
				}
			}
		}
	}
	return units
}

func (s *subject) note(n *syntax.Node) {
	switch {
	case len(n.Text) > maxConstant || n.Text == "":
	case n.Is(syntax.String):
		s.Strings = addConstant(s.Strings, unescape(n.Text))
	case n.Is(syntax.Regexp):
		s.Regexps = addConstant(s.Regexps, n.Text)
	case n.Is(syntax.Member), n.Is(syntax.Access) && methodOwners[n.Text] == nil:
		if !strings.HasPrefix(n.Text, "#") {
			s.Keys = addConstant(s.Keys, n.Text)
		}
	case n.Is(syntax.Number):
		if number, ok := numberOf(n.Text); ok {
			s.Numbers = addConstant(s.Numbers, number)
		}
	}
}

func addConstant[T comparable](list []T, constant T) []T {
	if len(list) >= maxConstants || slices.Contains(list, constant) {
		return list
	}
	return append(list, constant)
}

func numberOf(literal string) (float64, bool) {
	if whole, err := strconv.ParseInt(literal, 0, 64); err == nil {
		return float64(whole), true
	}
	number, err := strconv.ParseFloat(literal, 64)
	return number, err == nil && !math.IsInf(number, 0)
}

var foreignEscapes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`, "\n", `\n`, `\0`, `\x00`)

// unescape reads the escapes that Go shares with JavaScript. The result is only a hint for inputs.
func unescape(literal string) string {
	if plain, err := strconv.Unquote(`"` + foreignEscapes.Replace(literal) + `"`); err == nil {
		return plain
	}
	return literal
}
