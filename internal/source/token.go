package source

import "strings"

// A TokenKind is a class of tokens.
type TokenKind uint8

// The classes of tokens. A string with interpolations is several Strings, with
// the code between them in the brackets "${" and "}$".
const (
	Punct TokenKind = iota
	Keyword
	Name
	Number
	String
)

// A Token is one word of code.
type Token struct {
	// Text is the token as written; for a String, its value.
	Text string
	// Prefix is what else tells two Strings apart: "b" for bytes, "'" for a
	// character, "/" for a regular expression, "w" for a bare word of shell.
	Prefix      string
	Line        int
	Offset, End int
	Kind        TokenKind
	// Called marks the name of a function or command where it is called.
	Called bool
}

// Is tells whether the token is this keyword, name or punctuation.
func (t Token) Is(text string) bool { return t.Kind != String && t.Text == text }

// In tells whether the token is one of these keywords, names or punctuation.
func (t Token) In(set map[string]bool) bool { return t.Kind != String && set[t.Text] }

// IsLiteral tells whether the token is a number or a string.
func (t Token) IsLiteral() bool { return t.Kind == Number || t.Kind == String }

// Opens tells whether the token is an opening bracket.
func (t Token) Opens() bool {
	return t.Kind == Punct && (t.Text == "(" || t.Text == "[" || t.Text == "{" || t.Text == "${")
}

// Closes tells whether the token is a closing bracket.
func (t Token) Closes() bool {
	return t.Kind == Punct && (t.Text == ")" || t.Text == "]" || t.Text == "}" || t.Text == "}$")
}

// Tokens is a stretch of code.
type Tokens []Token

// At is the token at i, or an empty one outside the stretch.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Has tells whether a keyword, name or punctuation occurs.
func (ts Tokens) Has(text string) bool { return ts.Count(text) > 0 }

// Count tells how often any of these keywords, names or punctuation occur.
func (ts Tokens) Count(texts ...string) int {
	n := 0
	for i := range ts {
		for _, text := range texts {
			if ts[i].Is(text) {
				n++
			}
		}
	}
	return n
}

// Closer is the index of the bracket that closes the one at open, or len(ts).
func (ts Tokens) Closer(open int) int {
	depth := 0
	for i := open; i < len(ts); i++ {
		if ts[i].Opens() {
			depth++
		} else if ts[i].Closes() {
			if depth--; depth <= 0 {
				return i
			}
		}
	}
	return len(ts)
}

// Inside is what stands between the bracket at open and its closer.
func (ts Tokens) Inside(open int) Tokens {
	if !ts.At(open).Opens() {
		return nil
	}
	return ts[open+1 : ts.Closer(open)]
}

// Index finds the first of these tokens outside any bracket, or -1.
func (ts Tokens) Index(texts ...string) int {
	for i := 0; i < len(ts); i++ {
		for _, text := range texts {
			if ts[i].Is(text) {
				return i
			}
		}
		if ts[i].Opens() {
			i = ts.Closer(i)
		}
	}
	return -1
}

// Split cuts at each of these tokens outside any bracket, and drops empty parts.
func (ts Tokens) Split(texts ...string) []Tokens {
	var parts []Tokens
	for len(ts) > 0 {
		i := ts.Index(texts...)
		if i < 0 {
			return append(parts, ts)
		}
		if i > 0 {
			parts = append(parts, ts[:i])
		}
		ts = ts[i+1:]
	}
	return parts
}

// Qualified is the name at i with the names that lead to it, as in "os.path.join".
func (ts Tokens) Qualified(i int) string {
	name := ts[i].Text
	for (ts.At(i-1).Is(".") || ts.At(i-1).Is("::")) && ts.At(i-2).Kind == Name {
		i -= 2
		name = ts[i].Text + "." + name
	}
	return name
}

// Arguments lists the arguments of the function or macro that is called at i.
func (ts Tokens) Arguments(i int) []Tokens {
	if ts.At(i + 1).Is("!") {
		i++
	}
	return ts.Inside(i + 1).Split(",")
}

// Key is the same for stretches that differ in layout and quoting alone.
func (ts Tokens) Key() string {
	var key strings.Builder
	for i := range ts {
		if t := &ts[i]; t.Kind == String {
			key.WriteString(t.Prefix)
			key.WriteByte('\x01')
			key.WriteString(strings.ReplaceAll(t.Text, "\n", "\x02"))
			key.WriteByte('\x01')
		} else {
			key.WriteString(t.Text)
		}
		key.WriteByte(' ')
	}
	return key.String()
}

// Shape writes the code for patterns to match: with spaces only between words,
// and with "s" for each string that is not empty, as in `if err!=nil{}`.
func (ts Tokens) Shape() string {
	var shape strings.Builder
	afterWord := false
	for _, t := range ts {
		word := t.Kind != Punct && t.Kind != String
		if word && afterWord {
			shape.WriteByte(' ')
		}
		switch {
		case t.Kind != String:
			shape.WriteString(t.Text)
		case t.Text == "":
			shape.WriteString(`""`)
		default:
			shape.WriteString(`"s"`)
		}
		afterWord = word
	}
	return shape.String()
}

// A Comment is a comment with its marks, or a Python docstring without them.
type Comment struct {
	Text      string
	Line, End int
	Offset    int
	// Trailing means that code stands before it on its line.
	Trailing  bool
	Docstring bool
}
