package build

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/build/deps"
	"github.com/pawl/pawl/internal/source"
)

const (
	// smallProjectBytes is how much source a chat window is given whole, as it cannot ask for more.
	smallProjectBytes = 30_000
	// maxSearchedBytes bounds the source that is searched for the names in a task.
	maxSearchedBytes = 20 << 20
	maxGuessed       = 4
)

// addRelevant adds what a text points to: the files that it names, those that define or use the names in it,
// and their tests. Manifests follow, and documents come last. The files of the globs are always shown.
func (e *exhibit) addRelevant(globs []string, about string) {
	e.words = weighWords(about)
	var pointedTo, documents, manifests []string
	for _, name := range e.named(about) {
		if isDocumentName(name) {
			documents = append(documents, name)
		} else {
			pointedTo = append(pointedTo, name)
		}
	}
	var sources []string
	var size int64
	for _, name := range e.files.Paths() {
		if slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
			e.add(name)
		}
		language := source.LanguageOf(name, nil)
		switch {
		case strings.Contains("/"+name, "/."), source.IsTestData(name):
		case deps.IsManifest(name) && path.Dir(name) == ".":
			manifests = append(manifests, name)
		case language != source.Other && language != source.Prose:
			sources, size = append(sources, name), size+e.files.Size(name)
		}
	}
	// What a plan names is known to matter; a guess beside it is only worth a name written as code.
	pointedTo = append(pointedTo, e.guess(sources, pointedTo == nil)...)
	e.add(pointedTo...)
	e.add(testsOf(slices.Clone(e.paths), sources)...)
	if e.byHand && size <= smallProjectBytes {
		e.add(sources...)
	}
	if e.byHand && e.writes {
		e.add(manifests...)
	}
	e.add(documents...)
}

// named lists the files that a text names by path, or by a name that only one file has.
func (e *exhibit) named(about string) (names []string) {
	words := map[string]bool{}
	for _, w := range strings.FieldsFunc(about, isPathBreak) {
		words[strings.TrimPrefix(strings.TrimRight(w, "."), "./")] = true
	}
	namesakes := map[string]int{}
	for _, name := range e.files.Paths() {
		namesakes[path.Base(name)]++
	}
	for _, name := range e.files.Paths() {
		base := path.Base(name)
		byPath := words[name] && name != base || strings.Contains(name, " ") && strings.Contains(about, name)
		byName := words[base] && strings.Contains(base, ".") && (name == base || namesakes[base] == 1)
		// A hidden file may hold secrets, and a model's words are no reason to send it anywhere.
		if (byPath || byName) && !strings.HasPrefix(base, ".") {
			names = append(names, name)
		}
	}
	return names
}

func isPathBreak(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("`'\"()[]<>,;:*|!?", r)
}

// The weights of a word, by how it is written.
const (
	asProse = 1.0
	asCode  = 8.0
)

var (
	codeWord   = regexp.MustCompile("`[^`\n]+`|\\w+\\(|\\w*(?:[a-z][A-Z]|[a-zA-Z0-9]_)\\w+")
	definition = regexp.MustCompile(`(?m)(?:\b(?:func|def|class|function|fn|struct|type|interface|enum|trait|record)|^(?:export )?const)` +
		`\s+(?:\([^)\n]*\) )?(\w+)|^(\w+)\(\) *\{`)
)

func weighWords(about string) map[string]float64 {
	weights := map[string]float64{}
	for w := range wordsOf(about) {
		if len(w) > 3 {
			weights[w] = asProse
		}
	}
	for w := range wordsOf(strings.Join(codeWord.FindAllString(about, -1), " ")) {
		if len(w) > 2 {
			weights[w] = asCode
		}
	}
	return weights
}

// guess returns the few sources that most have to do with the words. A word counts for more the fewer files
// have it, and most where it is defined.
func (e *exhibit) guess(sources []string, takesProse bool) []string {
	const used, defined = 1, 4
	holders := map[string]map[string]float64{}
	note := func(w, name string, strength float64) {
		if e.words[w] == asCode || e.words[w] == asProse && takesProse && strength > used {
			if holders[w] == nil {
				holders[w] = map[string]float64{}
			}
			holders[w][name] = max(holders[w][name], strength)
		}
	}
	var searched int64
	for _, name := range sources {
		if searched += e.files.Size(name); searched > maxSearchedBytes {
			break
		}
		content, _ := e.files.Read(name)
		note(stem(name), name, defined)
		for _, match := range definition.FindAllSubmatch(content, -1) {
			note(string(match[1])+string(match[2]), name, defined)
		}
		for _, w := range word.FindAll(content, -1) {
			note(string(w), name, used)
		}
	}
	scores := map[string]float64{}
	for _, w := range slices.Sorted(maps.Keys(holders)) {
		if slices.Max(slices.Collect(maps.Values(holders[w]))) == used {
			continue // It is no name of the project's.
		}
		for name, strength := range holders[w] {
			scores[name] += strength * e.words[w] / float64(len(holders[w]))
		}
	}
	byScore := func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) }
	ranked := slices.SortedFunc(maps.Keys(scores), byScore)
	ranked = ranked[:min(len(ranked), maxGuessed)]
	if len(ranked) == 0 {
		return nil
	}
	least := max(scores[ranked[0]]/4, 2)
	return slices.DeleteFunc(ranked, func(name string) bool { return scores[name] < least })
}

func stem(name string) string {
	first, _, _ := strings.Cut(path.Base(name), ".")
	return first
}

var testAffix = regexp.MustCompile(`^test_|_(?:test|spec)s?$|(?:Tests?|IT)$`)

// testsOf finds the tests that are named after some files. Where there is none, it gives the nearest
// test in the same language, to show how the project writes them.
func testsOf(files, sources []string) (tests []string) {
	var nearest string
	for _, test := range slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return !source.IsTest(name) }) {
		for _, name := range files {
			if source.LanguageOf(name, nil) != source.LanguageOf(test, nil) || strings.HasPrefix(stem(test), "__") {
				continue
			}
			if test == name || testAffix.ReplaceAllString(stem(test), "") == stem(name) {
				tests = append(tests, test)
			}
			if stem(test) != "conftest" && (nearest == "" || sharedStart(test, name) > sharedStart(nearest, name)) {
				nearest = test
			}
		}
	}
	if tests == nil && nearest != "" {
		return []string{nearest}
	}
	return tests
}

func sharedStart(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
