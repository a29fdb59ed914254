package pullrequest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testkit"
)

// A forge is a clone, its bare remote, and the stand-in for gh.
type forge struct {
	*testing.T
	dir, bare, gh string
}

func newForge(t *testing.T) *forge {
	f := &forge{T: t, dir: testkit.Repo(t, map[string]string{"a.txt": "a"}), bare: t.TempDir(), gh: t.TempDir()}
	testkit.Git(t, f.bare, "init", "-q", "--bare", "-b", "main")
	f.git("remote", "add", "origin", f.bare)
	f.git("push", "-q", "origin", "main")
	bin, _ := filepath.Abs("testdata/bin")
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("GH_STAND_IN", f.gh)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	return f
}

func (f *forge) git(args ...string) string { return testkit.Git(f, f.dir, args...) }

func (f *forge) repo() *git.Repo {
	repo, err := git.Open(f.Context(), f.dir)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(repo.Close)
	return repo
}

func (f *forge) tree(content string) string {
	tree, err := f.repo().Write(f.Context(), git.Tree(f.git("rev-parse", "HEAD^{tree}")), git.Edits{"a.txt": []byte(content)})
	if err != nil {
		f.Fatal(err)
	}
	return string(tree)
}

func (f *forge) proposal(content string) Proposal {
	head, tree := f.git("rev-parse", "HEAD"), f.tree(content)
	tip := f.git("commit-tree", tree, "-p", head, "-m", "Fix\n\nPawl-Tree: "+tree)
	return Proposal{Head: head, Base: head, Tip: tip, Title: "Fix", Body: content}
}

func (f *forge) publish(content string, options Options) *PullRequest {
	f.Helper()
	pr, err := Publish(f.Context(), f.repo(), options, f.proposal(content))
	if err != nil {
		f.Fatal(err)
	}
	if f.pushed() != pr.Commit || f.read("body") != content {
		f.Fatalf("pushed %s with %q, want %s with %q", f.pushed(), f.read("body"), pr.Commit, content)
	}
	return pr
}

func (f *forge) pushed() string {
	return testkit.Git(f, f.bare, "for-each-ref", "--format=%(objectname)", "refs/heads/pawl/")
}

func (f *forge) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(f.gh, name))
	return string(content)
}

func refused(t *testing.T, err error, exit int, says string) {
	t.Helper()
	if failure.ExitCode(err) != exit || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %v (exit %d), want exit %d and %q", err, failure.ExitCode(err), exit, says)
	}
}

func TestASecondRunUpdatesTheSamePullRequest(t *testing.T) {
	f := newForge(t)
	first := f.publish("one", Options{})
	f.git("commit", "-q", "--allow-empty", "-m", "not pushed")
	second := f.publish("two", Options{})
	third := f.publish("three", Options{})
	if !first.Created || second.Created || third.Created || first.URL != second.URL || first.Unpushed != 0 || second.Unpushed != 1 {
		t.Errorf("%+v, then %+v", first, second)
	}
	if main := testkit.Git(t, f.bare, "rev-list", "--count", "main"); main != "1" {
		t.Errorf("main has %s commits", main)
	}
}

func TestAPersonsCommitsAreNeverOverwritten(t *testing.T) {
	for name, commit := range map[string]func(f *forge, tip string) string{
		"added": func(f *forge, tip string) string {
			return f.git("commit-tree", f.tree("mine"), "-p", tip, "-m", "Mine")
		},
		"amended": func(f *forge, tip string) string {
			return f.git("commit-tree", f.tree("mine"), "-p", "HEAD", "-m", f.git("log", "-1", "--format=%B", tip))
		},
		"below pawl's": func(f *forge, tip string) string {
			mine := f.git("commit-tree", f.tree("mine"), "-p", "HEAD", "-m", "Mine")
			return f.git("commit-tree", tip+"^{tree}", "-p", mine, "-m", f.git("log", "-1", "--format=%B", tip))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newForge(t)
			theirs := commit(f, f.publish("one", Options{}).Commit)
			f.git("push", "-q", "-f", "origin", theirs+":refs/heads/pawl/fix")
			refused(t, Check(t.Context(), f.repo(), Options{}), failure.ExitUsage, "a commit that pawl did not make")
			_, err := Publish(t.Context(), f.repo(), Options{}, f.proposal("two"))
			refused(t, err, failure.ExitUsage, "a commit that pawl did not make")
			if f.pushed() != theirs {
				t.Fatal("the branch moved")
			}
			// Once their work is merged, nothing can be lost.
			f.git("push", "-q", "origin", theirs+":main")
			f.publish("three", Options{})
		})
	}
}

func TestTheLeaseStopsAPushThatCameInBetween(t *testing.T) {
	f := newForge(t)
	theirs := f.git("commit-tree", f.tree("mine"), "-p", "HEAD", "-m", "Mine")
	testkit.Write(t, f.gh, map[string]string{"on-list": "git -C '" + f.dir + "' push -q origin " + theirs + ":refs/heads/pawl/fix"})
	_, err := Publish(t.Context(), f.repo(), Options{}, f.proposal("one"))
	refused(t, err, failure.ExitUsage, "someone pushed")
	if f.pushed() != theirs {
		t.Fatal("the branch moved")
	}
}

func TestUncommittedWorkIsNotPublished(t *testing.T) {
	f := newForge(t)
	proposal := f.proposal("one")
	proposal.Base = proposal.Tip
	_, err := Publish(t.Context(), f.repo(), Options{}, proposal)
	refused(t, err, failure.ExitUsage, "uncommitted work")
	testkit.Write(t, f.dir, map[string]string{"draft.py": "private"})
	refused(t, Check(t.Context(), f.repo(), Options{}), failure.ExitUsage, "uncommitted work")
	if f.pushed() != "" {
		t.Fatal("something was pushed")
	}
}

func TestTheBaseIsTheCurrentBranchIfTheRemoteHasIt(t *testing.T) {
	f := newForge(t)
	f.git("checkout", "-q", "--detach")
	f.publish("detached", Options{})
	f.git("checkout", "-q", "-b", "release")
	f.publish("local", Options{})
	if calls := f.read("calls"); !strings.Contains(calls, "--base main") || strings.Contains(calls, "release") {
		t.Fatal(calls)
	}
	f.git("push", "-q", "origin", "release")
	if f.publish("pushed", Options{}); !strings.Contains(f.read("calls"), "--base release") {
		t.Fatal(f.read("calls"))
	}
}

func TestCheckSaysWhatIsWrong(t *testing.T) {
	for says, c := range map[string]struct {
		exit    int
		options Options
		breakIt func(*forge)
	}{
		"starts with pawl/":  {failure.ExitUsage, Options{Branch: "main"}, func(*forge) {}},
		"has no branch nope": {failure.ExitUsage, Options{Base: "nope"}, func(*forge) {}},
		"pawl's own branch":  {failure.ExitUsage, Options{}, func(f *forge) { f.git("checkout", "-q", "-b", "pawl/fix") }},
		"git remote add":     {failure.ExitUsage, Options{}, func(f *forge) { f.git("remote", "remove", "origin") }},
		"can git push":       {failure.ExitUnreachable, Options{}, func(f *forge) { f.git("remote", "set-url", "origin", f.gh) }},
		"gh auth login":      {failure.ExitUsage, Options{}, func(f *forge) { testkit.Write(f, f.gh, map[string]string{"fail": "4 sign in\n"}) }},
		"HTTP 502":           {failure.ExitUnreachable, Options{}, func(f *forge) { testkit.Write(f, f.gh, map[string]string{"fail": "1 HTTP 502\n"}) }},
	} {
		t.Run(says, func(t *testing.T) {
			f := newForge(t)
			c.breakIt(f)
			refused(t, Check(t.Context(), f.repo(), c.options), c.exit, says)
		})
	}
}

func TestRepositoryAt(t *testing.T) {
	for address, want := range map[string]string{
		"git@github.com:acme/app.git":               "github.com/acme/app",
		"https://user:secret@github.com/acme/app/":  "github.com/acme/app",
		"ssh://git@git.example.com:22/acme/a.b.git": "git.example.com/acme/a.b",
		"work:acme/app.git":                         "",
		"/srv/git/app.git":                          "",
	} {
		if got := repositoryAt(address); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func (f *forge) updateWithOldGh() {
	testkit.Write(f, f.gh, map[string]string{"old": ""})
	_, err := Publish(f.Context(), f.repo(), Options{}, f.proposal("anew"))
	if err != nil || f.read("patched") != `{"body":"anew","title":"Fix"}` || !strings.Contains(f.read("calls"), "--hostname github.example ") {
		f.Fatalf("%v, with %s after\n%s", err, f.read("patched"), f.read("calls"))
	}
}

func TestAnOldGhUpdatesThePullRequestToo(t *testing.T) {
	f := newForge(t)
	f.publish("one", Options{})
	f.updateWithOldGh()
}

func TestTheRealGhKnowsEveryArgument(t *testing.T) {
	testkit.Need(t, "gh")
	real, _ := exec.LookPath("gh")
	f := newForge(t)
	f.publish("one", Options{})
	f.git("push", "-q", "origin", "main:other")
	f.git("remote", "add", "upstream", f.bare)
	f.git("remote", "set-url", "origin", "https://github.example/acme/app")
	f.git("config", "url."+f.bare+".insteadOf", "https://github.example/acme/app")
	f.publish("two", Options{Base: "other"})
	if !strings.Contains(f.read("calls"), "--base other --repo github.example/acme/app") {
		t.Fatal(f.read("calls"))
	}
	f.updateWithOldGh()
	for call := range strings.Lines(f.read("calls")) {
		words := strings.Fields(call)
		command := exec.Command(real, words[0], words[1], "--help")
		command.Env = []string{"HOME=" + t.TempDir(), "GH_NO_UPDATE_NOTIFIER=1", "DO_NOT_TRACK=1"}
		help, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		for i, word := range words {
			if strings.HasPrefix(word, "--") && !regexp.MustCompile(`(?m)^ +(-\w, )?`+word+` \S`).Match(help) {
				t.Errorf("gh %s %s has no flag %s that takes a value", words[0], words[1], word)
			}
			if word != "--json" {
				continue
			}
			_, fields, _ := strings.Cut(string(help), "JSON FIELDS")
			for field := range strings.SplitSeq(words[i+1], ",") {
				if !regexp.MustCompile(`\b` + field + `\b`).MatchString(fields) {
					t.Errorf("gh has no JSON field %s", field)
				}
			}
		}
	}
}
