package proof

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// A remark is a comment, with what its form says of who reads it.
type remark struct {
	source.Comment
	// forTools means that it has the form of a directive, or continues one that has.
	forTools bool
	// sentence means that it is plainly written for people.
	sentence bool
	// subject is the code that a directive stands by. Beside other code, it says something else.
	subject string
}

var (
	commentMarks = regexp.MustCompile(`(?m)^[ \t]*(//[/!]?|/\*[*!]?|\*/|\*|#+)|\*/$`)
	// directiveForm matches the text of a comment, after its marks, that opens as no sentence does.
	directiveForm = regexp.MustCompile("(?m)\\A\\S|^\\s*([@+#!<$%]\\w|-\\*-|```|>>>)|\\A\\s*([a-z][\\w.-]*\\s*[:=]|[a-z]+[-_][\\w-]+|[A-Z]{2,}[\\w-]*\\s*$|(Unordered o|O)utput:)")
	// opensSentence also matches a heading, which is plain words after a rule of dashes.
	opensSentence = regexp.MustCompile(`\A\s*(\p{Lu}\p{Ll}|[-=*]{2,} [\pL\pN ]+[-=*.]*\z)`)
)

// minSentence is how many words make a comment a sentence, where it does not open like one.
const minSentence = 4

func remarksOf(file *source.File) []remark {
	remarks := make([]remark, len(file.Comments))
	preamble := file.Language == source.Go && strings.Contains(file.Text, `import "C"`)
	for i, c := range file.Comments {
		r := remark{Comment: c}
		body := commentMarks.ReplaceAllString(c.Text, "")
		r.forTools = !c.Docstring && (preamble || directiveForm.MatchString(body) || standsInCode(file, c))
		r.sentence = !c.Docstring && (opensSentence.MatchString(body) || len(strings.Fields(body)) >= minSentence)
		if i > 0 && !c.Trailing && !remarks[i-1].Trailing && remarks[i-1].End == c.Line-1 {
			r.forTools, r.sentence = r.forTools || remarks[i-1].forTools, r.sentence || remarks[i-1].sentence
		}
		if r.forTools {
			r.subject = subjectOf(file, c)
		}
		remarks[i] = r
	}
	return remarks
}

// subjectOf spells the code on a comment's line, or else on the next line that has some.
func subjectOf(file *source.File, c source.Comment) string {
	next := sort.Search(len(file.Tokens), func(i int) bool { return file.Tokens[i].Line >= c.Line })
	if next == len(file.Tokens) {
		return ""
	}
	at := sort.Search(len(file.Tokens), func(i int) bool { return file.Tokens[i].Offset > c.Offset })
	var words []string
	for _, token := range file.Tokens[max(at-maxSubject, next):min(at+maxSubject, len(file.Tokens))] {
		if token.Line == file.Tokens[next].Line {
			words = append(words, token.Text)
		}
	}
	return strings.Join(words, " ")
}

// maxSubject is how many tokens on each side of a comment count, on a line that may have thousands.
const maxSubject = 8

// standsInCode reports whether code follows a comment on its line, as it does a hint for a bundler.
func standsInCode(file *source.File, c source.Comment) bool {
	tokens := file.TokensOn(c.End)
	return len(tokens) > 0 && tokens[len(tokens)-1].Offset > c.Offset
}

// changedRemarks returns the comments of some pieces that only the old side has, and only the new.
func changedRemarks(pieces []*piece) (changed [2][]remark) {
	var all [2][]remark
	var texts [2][]string
	for side := range all {
		for i, p := range pieces {
			for _, r := range p.comments[side] {
				if n := len(all[side]); n == 0 || all[side][n-1].Offset != r.Offset || pieces[max(i-1, 0)].Change != p.Change {
					all[side], texts[side] = append(all[side], r), append(texts[side], r.Text+r.subject)
				}
			}
		}
	}
	for side, remarks := range all {
		kept := map[string]int{}
		for _, text := range texts[1-side] {
			kept[text]++
		}
		for _, r := range remarks {
			if kept[r.Text+r.subject]--; kept[r.Text+r.subject] < 0 {
				changed[side] = append(changed[side], r)
			}
		}
	}
	return changed
}

// steersTools reports whether a changed comment may be read by a tool, which makes it code.
func steersTools(changed [2][]remark) bool {
	return slices.ContainsFunc(slices.Concat(changed[0], changed[1]), func(r remark) bool { return r.forTools })
}

// rewording says why changed comments must be read, or is "" if they say nothing new and lose nothing.
// Only a sentence may change its capitals and punctuation.
func rewording(changed [2][]remark) string {
	var exact, loose [2][]string
	sentences := true
	for side, remarks := range changed {
		for _, r := range remarks {
			body := r.Text
			if !r.Docstring {
				body = commentMarks.ReplaceAllString(body, "")
			}
			exact[side], sentences = append(exact[side], strings.Fields(body)...), sentences && (r.sentence || strings.TrimSpace(body) == "")
			for word := range strings.FieldsSeq(strings.ToLower(body)) {
				if word = strings.TrimRight(word, ".,;:"); word != "" {
					loose[side] = append(loose[side], word)
				}
			}
		}
	}
	switch {
	case steersTools(changed):
		return "it changes a comment that a tool may read"
	case slices.Equal(exact[0], exact[1]), sentences && slices.Equal(loose[0], loose[1]):
		return ""
	case len(exact[1]) == 0:
		return "it loses a comment"
	case len(exact[0]) == 0:
		return "it adds words, which nothing can check"
	}
	return "it rewords a comment or docstring"
}
