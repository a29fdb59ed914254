package textdiff

import (
	"strings"
	"testing"
)

func TestKeepBytesGivesBackWhatAToolCouldNotRead(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{"\"\xe9 \xe0\"", "'\ufffd \ufffd'", "'\xe9 \xe0'"},
		{"'\x93\xfa\x96' == caf\xe9", "caf\ufffd == '\ufffd\ufffd'", "caf\xe9 == '\x93\xfa\x96'"},
		{"'\xe9' == f('\xe0')", "f('\xe0') == '\xe9'", "f('\xe0') == '\xe9'"},
		{"x = '\xe9'", "x", "x"},
		{"'\xe9' == f('\xe0')", "f('\ufffd') == '\ufffd'", ""},
		{"'\xe9'", "\"é\"", ""},
	} {
		if got, ok := KeepBytes(c.old, c.replacement); ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%q to %q: got %q, %t", c.old, c.replacement, got, ok)
		}
	}
}

func TestAbridgeKeepsAnEditAndLittleOfItsLine(t *testing.T) {
	long := strings.Repeat("é", 20_000)
	content, edits := Abridge([]byte("a\n"+long+"old"+long+"\nb\n"), []Edit{{Start: 2 + len(long), End: 5 + len(long), Text: "new"}})
	side := strings.Repeat("é", 40) + "…" + strings.Repeat("é", 39)
	if got, ok := Apply(content, edits); !ok || string(got) != "a\n"+side+"énew"+side+"\nb\n" {
		t.Errorf("got %q", got)
	}
}
