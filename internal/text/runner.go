package text

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
)

// CI runners read commands from a job's log. GitHub's takes "::name::" at the start of a line, after
// any blanks, and "##[name]" anywhere; Azure's and TeamCity's put a word before the bracket.
var (
	colonCommand   = regexp.MustCompile(`(?m)^([\s\p{Z}\p{Cf}]*)::`)
	bracketCommand = regexp.MustCompile(`(##[a-zA-Z]*)\[`)
)

func breakRunnerCommands(s string) string {
	if strings.Contains(s, "::") {
		s = colonCommand.ReplaceAllString(s, `${1}\::`)
	}
	if strings.Contains(s, "##") {
		s = bracketCommand.ReplaceAllString(s, `${1}\[`)
	}
	return s
}

// SafeJSON is Safe for encoded JSON. It only spells strings differently: they decode as before.
func SafeJSON(encoded []byte) []byte {
	var out bytes.Buffer
	for _, r := range string(bracketCommand.ReplaceAll(encoded, []byte(`${1}\u005b`))) {
		if r > '~' && steers(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.Bytes()
}
