package parse

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
)

var (
	opensCheckstyle = regexp.MustCompile(`(?m)(^\s*|\?>\s*)<checkstyle\b`)
	opensPMD        = regexp.MustCompile(`(?m)(^\s*|\?>\s*)<pmd\b`)
	opensXML        = regexp.MustCompile(`(?m)^\s*<\?xml`)
	opensTSC        = regexp.MustCompile(`(?m)^(.+\(\d+,\d+\): )?error TS\d+: `)
	errDetected     = errors.New("detected")
)

// detect tells a report's format from its start, without consuming it.
func detect(in *bufio.Reader) (string, error) {
	head, err := in.Peek(window)
	if err = ignoreEOF(err); err != nil {
		return "", err
	}
	if opensCheckstyle.Match(head) {
		return "checkstyle", nil
	}
	if opensPMD.Match(head) {
		return "pmd", nil
	}
	name, otherJSON := "", false
	err = eachDocument(bufio.NewReader(bytes.NewReader(head)), func(d document) error {
		keys := map[string]bool{}
		err := collectKeys(d, "", keys)
		if name = formatWith(keys, d.isArray && err == nil); name != "" {
			return errDetected
		}
		otherJSON = true
		return err
	})
	switch {
	case name != "":
		return name, nil
	case err != nil && (len(head) < window || !errors.Is(err, errCutOff)):
		return "", err
	case opensTSC.Match(head):
		return "tsc", nil
	case (otherJSON || opensXML.Match(head)) && !slices.ContainsFunc(strings.Split(string(head), "\n"), isFindingLine):
		return "", errNoFormat
	}
	return Lines, nil
}

// collectKeys notes the keys of the next value as dotted paths; arrays add nothing to a path.
func collectKeys(d document, prefix string, keys map[string]bool) error {
	open, err := d.Token()
	if _, nested := open.(json.Delim); err != nil || !nested {
		return err
	}
	for d.More() {
		path := prefix
		if open == json.Delim('{') {
			key, err := d.Token()
			if err != nil {
				return err
			}
			name, _ := key.(string)
			path = strings.TrimPrefix(prefix+"."+name[:min(len(name), 40)], ".")
			keys[path] = true
			// Go's analysers put their positions under the names of packages.
			keys["posn"] = keys["posn"] || name == "posn"
		}
		if err := collectKeys(d, path, keys); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

func formatWith(keys map[string]bool, wholeArray bool) string {
	if wholeArray && len(keys) == 0 {
		// Several tools print [] for clean code, and any of their formats reads it.
		return "ruff"
	}
	for _, f := range formats {
		for _, together := range f.keys {
			if !slices.ContainsFunc(strings.Fields(together), func(key string) bool { return !keys[key] }) {
				return f.name
			}
		}
	}
	return ""
}
