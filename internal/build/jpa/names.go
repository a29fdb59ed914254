package jpa

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// snake names a column as Spring Boot does when the mapping names none.
func snake(name string) string { return strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2")) }

// squash drops what differs between order_id, orderId and Order-Id.
func squash(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}

func pascal(name string) string {
	var out strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters := []rune(word)
		out.WriteString(string(unicode.ToUpper(letters[0])) + string(letters[1:]))
	}
	return out.String()
}

// plurals pairs English endings with their singulars, the likeliest reading first.
var plurals = [][2]string{
	{"people", "person"}, {"children", "child"}, {"statuses", "status"}, {"yses", "ysis"}, {"ies", "y"}, {"sses", "ss"},
	{"xes", "x"}, {"ches", "ch"}, {"shes", "sh"}, {"ss", "ss"}, {"us", "us"}, {"s", ""}, {"es", ""}, {"", ""},
}

func singulars(table string) []string {
	var readings []string
	for _, pair := range plurals {
		if stem, ok := strings.CutSuffix(table, pair[0]); ok {
			readings = append(readings, stem+pair[1])
		}
	}
	return readings
}

func isTableFor(table, entity string) bool {
	return slices.Contains(singulars(squash(table)), squash(entity))
}

func entityName(table string) string { return pascal(singulars(table)[0]) }
