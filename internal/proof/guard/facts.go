package guard

import (
	"maps"
	"math/big"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/source"
)

var (
	// constants are values that are written as names.
	constants = source.Words("true false True False nil null None undefined")
	// trivial values say too little to be followed through a rewrite.
	trivial = source.Words(`0 1 true false True False nil null None undefined`)

	// idioms are names that carry no meaning of the project's own, so that they come and go when code is restyled.
	idioms = source.Words(`_ self this cls super len length size cap append push extend concat make new copy clone range iter into_iter
		enumerate keys values items list dict set tuple str int float bool bytes byte rune string error any object uint int64 int32
		float64 uint64 String Number Boolean Object Array Vec Some Ok vec to_string to_owned into as_str as_ref from collect
		toString valueOf prototype call apply bind arguments fmt Sprintf Sprint Errorf errors New Error strings strconv Itoa reflect
		format join isinstance type Optional Union List Dict Set Tuple typing map filter min max close Equal DeepEqual equals
		echo printf cat expr ls test [ let sed basename dirname seq pwd`)

	formatters = source.Words(`Sprintf Errorf Printf Fprintf Appendf Fatalf Logf Panicf format formatted printf % println print
		eprintln write writeln panic debug info warning error`)
	placeholder = lazy(`%(\(\w+\)|\[\d+\])?[-+# 0]*\d*(\.\d+)?[a-zA-Z]|\{[\w.]*(![rsa])?(:[^{}]*)?\}`)
)

// facts are what some code says, in a form that survives restyling.
type facts struct {
	names, calls map[string]int
	// values counts numbers and constants as they are, and strings after a quote mark.
	values map[string]int
	// text is all strings in order, joined.
	text string
}

func factsOf(statements ...*statement) facts {
	stretches := make([]source.Tokens, len(statements))
	for i, s := range statements {
		stretches[i] = s.Tokens
	}
	return factsIn(stretches...)
}

func factsIn(stretches ...source.Tokens) facts {
	f := facts{names: map[string]int{}, calls: map[string]int{}, values: map[string]int{}}
	var text strings.Builder
	for _, ts := range stretches {
		formats := slices.ContainsFunc(ts, func(t source.Token) bool { return t.In(formatters) })
		for i, t := range ts {
			switch {
			case t.Kind == source.String:
				for _, piece := range stringPieces(ts, i, formats) {
					f.values[`"`+piece]++
					text.WriteString(piece)
				}
			case t.Kind == source.Number:
				f.values[numberValue(ts, i)]++
			case t.In(constants):
				f.values[t.Text]++
			case t.Kind != source.Name:
			case namedValues()[t.Text] != "" && ts.At(i-1).Is("."):
				f.values[namedValues()[t.Text]]++
				text.WriteString(strings.TrimLeft(namedValues()[t.Text], `"0123456789`))
			default:
				f.names[t.Text]++
				if t.Called {
					f.calls[t.Text]++
				}
			}
		}
	}
	f.text = text.String()
	return f
}

// stringPieces cuts a format string at its placeholders, as a template is cut at its holes.
func stringPieces(ts source.Tokens, i int, formats bool) []string {
	t := ts[i]
	pieces := []string{t.Text}
	if formats && strings.ContainsAny(t.Text, "%{") {
		pieces = placeholder().Split(strings.ReplaceAll(t.Text, "%%", "%\x00"), -1)
		for j, piece := range pieces {
			pieces[j] = strings.ReplaceAll(piece, "\x00", "")
		}
	}
	if len(pieces) > 1 || ts.At(i-1).Is("}$") || ts.At(i+1).Is("${") {
		return slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" })
	}
	return pieces
}

// typeSuffix matches Rust's 1_i32 and 0.5f64. The end of 0x1f32 is digits.
var typeSuffix = lazy(`^(.*?)_?[iu](8|16|32|64|128|size)$|^([^x]*?)_?f(?:32|64)$`)

func numberValue(ts source.Tokens, i int) string {
	value := typeSuffix().ReplaceAllString(ts[i].Text, "$1$3")
	if whole, ok := new(big.Int).SetString(strings.TrimRight(value, "Lln"), 0); ok && len(value) < 100 {
		value = whole.String()
	} else if fraction, err := strconv.ParseFloat(value, 64); err == nil {
		value = strconv.FormatFloat(fraction, 'f', -1, 64)
	}
	if before := ts.At(i - 2); ts.At(i-1).Is("-") && before.Kind < source.Name && !before.Closes() {
		return "-" + value
	}
	return value
}

// namedValues holds the constants of Go's library that linters put in place of their values.
var namedValues = sync.OnceValue(func() map[string]string {
	values := map[string]string{
		"StatusTeapot": "418", "StatusNonAuthoritativeInfo": "203", "StatusProxyAuthRequired": "407",
		"RFC3339": `"` + time.RFC3339, "RFC3339Nano": `"` + time.RFC3339Nano, "RFC1123": `"` + time.RFC1123,
		"DateOnly": `"` + time.DateOnly, "TimeOnly": `"` + time.TimeOnly, "DateTime": `"` + time.DateTime,
	}
	for code := http.StatusContinue; code <= http.StatusNetworkAuthenticationRequired; code++ {
		if words := http.StatusText(code); words != "" {
			values["Status"+strings.NewReplacer(" ", "", "-", "").Replace(words)] = strconv.Itoa(code)
		}
	}
	for method := range source.Words("Get Head Post Put Patch Delete Connect Options Trace") {
		values["Method"+method] = `"` + strings.ToUpper(method)
	}
	return values
})

func isTrivial(value string) bool { return trivial[value] || value == `"` || value == "-1" }

// says tells whether the code has a value, if only as part of a string.
func (f facts) says(value string) bool {
	text, isString := strings.CutPrefix(value, `"`)
	return f.values[value] > 0 || f.values[`"`+value] > 0 || isString && (f.names[text] > 0 || strings.Contains(f.text, text))
}

// beyond is what f says more often than other does.
func (f facts) beyond(other facts) facts {
	less := func(have, take map[string]int) map[string]int {
		rest := map[string]int{}
		for key, n := range have {
			if n > take[key] {
				rest[key] = n - take[key]
			}
		}
		return rest
	}
	return facts{names: less(f.names, other.names), calls: less(f.calls, other.calls), values: less(f.values, other.values)}
}

func (f *facts) add(more facts) {
	for _, pair := range [][2]map[string]int{{f.names, more.names}, {f.calls, more.calls}, {f.values, more.values}} {
		for key, n := range pair[1] {
			pair[0][key] += n
		}
	}
	f.text += more.text
}

// missing lists, in order, the keys of have for which found is false.
func missing(have map[string]int, found func(string) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(have)), found)
}

// namesBeyond lists the names, other than idioms, that f has and other lacks.
func (f facts) namesBeyond(other facts) []string {
	return missing(f.names, func(name string) bool { return idioms[name] || other.names[name] > 0 })
}

// showValue writes a value for a message.
func showValue(value string) string {
	if text, isString := strings.CutPrefix(value, `"`); isString {
		return quoteText(strconv.Quote(text))
	}
	return quoteText(value)
}
