package browser

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTokensAreRenewed(t *testing.T) {
	then := entries{"auth": `{"token":"aaaa11111bbbb"}`, "session": `{"plan":"active"}`, "ended": "0", "theme": "dark"}
	now := entries{
		"auth": `{"token":"cccc22222dddd"}`, "session": `{"plan":"cancelled"}`, "ended": "1",
		"cancelledAt": "1767000000000", "refresh_token": "eeee33333ffff",
	}
	want := maps.Clone(then)
	want["auth"], want["refresh_token"] = now["auth"], now["refresh_token"]
	if got := renewed(then, now); !maps.Equal(got, want) {
		t.Errorf("kept %v", got)
	}
}

func TestASnapKeepsItsProfileInItsOwnFolder(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	in := func(name string) string { return filepath.Join(home, name) }
	for name, script := range map[string]string{"snap": "", "plain": "exec chromium", "wrapper": `exec /snap/bin/chromium "$@"`} {
		if err := os.WriteFile(in(name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("snap", in("chromium")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	inSnap := in("snap/chromium/common/pawl/gym")
	for program, want := range map[string]string{"plain": in(".state/gym"), "wrapper": inSnap, "chromium": inSnap} {
		t.Setenv("PAWL_BROWSER", in(program))
		if got := DefaultProfile(in(".state"), "gym"); got != want {
			t.Errorf("%s gets %s", program, got)
		}
	}
}
