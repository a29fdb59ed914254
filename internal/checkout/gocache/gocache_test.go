package gocache

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

const (
	putHello = `{"ID":1,"Command":"put","ActionID":"qg==","OutputID":"uw==","BodySize":5}` + "\n\n\"aGVsbG8=\"\n"
	getHello = `{"ID":2,"Command":"get","ActionID":"qg=="}` + "\n"
)

func lastReply(t *testing.T, requests string, layers ...string) (last response) {
	t.Helper()
	var out bytes.Buffer
	if err := Serve(strings.NewReader(requests), &out, layers, nil); err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(out.Bytes()) {
		last = response{}
		if err := json.Unmarshal(line, &last); err != nil {
			t.Fatal(err)
		}
	}
	return last
}

func TestReadsEveryLayerAndWritesTheFirst(t *testing.T) {
	upper, lower := t.TempDir(), t.TempDir()
	lastReply(t, putHello, upper, lower)
	if !lastReply(t, getHello, lower).Miss {
		t.Error("the lower layer was written")
	}
	hit := lastReply(t, getHello, lower, upper)
	if content, err := os.ReadFile(hit.DiskPath); err != nil || string(content) != "hello" {
		t.Fatalf("got %q, %v", content, err)
	}
	if err := os.Truncate(hit.DiskPath, 2); err != nil || !lastReply(t, getHello, upper).Miss {
		t.Errorf("a torn file is a hit (%v)", err)
	}
}

func FuzzServe(f *testing.F) {
	f.Add(putHello + getHello)
	layer := f.TempDir()
	f.Fuzz(func(_ *testing.T, requests string) {
		_ = Serve(strings.NewReader(requests), io.Discard, []string{layer}, nil)
	})
}

func TestTheUsersLintFindingsAreNotShared(t *testing.T) {
	type (
		Fact          struct{ Path string }
		EncodingIssue struct{ FromLinter string }
	)
	for want, entry := range map[bool]any{true: []Fact{{}}, false: []EncodingIssue{{}}} {
		var content, out bytes.Buffer
		upper, lower := t.TempDir(), t.TempDir()
		err := gob.NewEncoder(&content).Encode(entry)
		_, unwritten := put(lower, request{ActionID: []byte{0xaa}, OutputID: []byte{1}}, content.Bytes())
		if err = errors.Join(err, unwritten, Serve(strings.NewReader(getHello), &out, []string{upper, lower}, holdsFacts)); err != nil {
			t.Fatal(err)
		}
		if hit := strings.Contains(out.String(), "DiskPath"); hit != want {
			t.Errorf("%T is shared: %v", entry, hit)
		}
	}
}
