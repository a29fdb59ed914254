package fleet

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestAListAsPeopleSaveItGivesTheCleanResult(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "my repo"), 0o755); err != nil {
		t.Fatal(err)
	}
	list := "\ufeff# Ours\r\nhttps://example.com/a.git\r\n\r\n  git@example.com:b.git\tmain  # old\r\nhttps://example.com/a.git/\r\ngit@example.com:b.git v2\r\nmy repo\r\nmy repo dev"
	got, stripped, err := ParseList("list", []byte(list), dir)
	want := []Entry{
		{URL: "https://example.com/a.git"},
		{URL: "git@example.com:b.git", Base: "main", Shared: true},
		{URL: "git@example.com:b.git", Base: "v2", Shared: true},
		{URL: "my repo", Path: filepath.Join(dir, "my repo"), Shared: true},
		{URL: "my repo", Base: "dev", Path: filepath.Join(dir, "my repo"), Shared: true},
	}
	if err != nil || stripped != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v, %v", got, stripped, err)
	}
}

func TestAPasswordNeverLeavesTheList(t *testing.T) {
	for written, want := range map[string]string{
		"https://ann:secret@example.com/a@b.git":       "https://example.com/a@b.git",
		"https://ann:s@cret@example.com/a.git":         "https://example.com/a.git",
		"https://ann@example.com:secret@example.com/a": "https://example.com/a",
		"https://secret@example.com/a.git":             "https://example.com/a.git",
		"ssh://git:secret@example.com:22/a.git":        "ssh://git@example.com:22/a.git",
		"git:secret@example.com:a.git":                 "git@example.com:a.git",
	} {
		if got, stripped, err := ParseList("list", []byte(written)); err != nil || got[0].URL != want || len(stripped) != 1 {
			t.Errorf("%s gave %+v, %v", written, got, err)
		}
	}
}

func TestAHarmfulLineIsRefusedWithItsNumber(t *testing.T) {
	for _, line := range []string{
		"--upload-pack=secret", "a.git --secret", "ext::sh -c secret", "fd::7", "secret://host/a", "ssh://-oProxyCommand=secret/a",
		"https://ann:secret/1@example.com/a", "a.git main secret", "a\x1b[2Jsecret",
	} {
		if _, _, err := ParseList("list", []byte("# First.\n"+line)); err == nil || !strings.HasPrefix(err.Error(), "list:2: ") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func FuzzParseList(f *testing.F) {
	f.Add("https://a:b@c/d e\n#\n\u00a0")
	f.Fuzz(func(t *testing.T, list string) {
		entries, _, _ := ParseList("list", []byte(list))
		for _, e := range entries {
			if e.URL == "" || strings.HasPrefix(e.URL, "-") || strings.HasPrefix(e.Base, "-") || commandTransport.MatchString(e.URL) {
				t.Errorf("accepted %+v", e)
			}
		}
	})
}
