package pullrequest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

const (
	ghTimeout = 2 * time.Minute
	// ghNeedsLogin is gh's exit code when it has no credentials.
	ghNeedsLogin = 4
)

// gh is the user's GitHub command line.
type gh struct{ dir, repository string }

type listed struct {
	Number   int    `json:"number"`
	URL      string `json:"url"`
	Base     string `json:"baseRefName"`
	FromFork bool   `json:"isCrossRepository"`
}

// find returns the branch's open pull request, or nil. A fork's branch of the same name is someone else's.
func (g gh) find(ctx context.Context, branch string) (*listed, error) {
	out, err := g.pr(ctx, "", "list", "--head", branch, "--state", "open", "--json", "number,url,baseRefName,isCrossRepository")
	if err != nil {
		return nil, err
	}
	var open []listed
	if err := json.Unmarshal([]byte(out), &open); err != nil {
		return nil, failure.Usage("gh pr list printed %q, which is not a JSON list", text.Clip(out, 80)).Try("upgrade gh")
	}
	if i := slices.IndexFunc(open, func(pr listed) bool { return !pr.FromFork }); i >= 0 {
		return &open[i], nil
	}
	return nil, nil
}

// create returns the address of the new pull request, which gh prints last.
func (g gh) create(ctx context.Context, branch, base string, p Proposal) (string, error) {
	out, err := g.pr(ctx, p.Body, "create", "--head", branch, "--base", base, "--title", p.Title, "--body-file", "-")
	return out[strings.LastIndexByte(out, '\n')+1:], err
}

func (g gh) edit(ctx context.Context, pr *listed, base string, p Proposal) error {
	args := []string{"edit", strconv.Itoa(pr.Number), "--title", p.Title, "--body-file", "-"}
	fields := map[string]string{"title": p.Title, "body": p.Body}
	if pr.Base != "" && pr.Base != base {
		args, fields["base"] = append(args, "--base", base), base
	}
	_, err := g.pr(ctx, p.Body, args...)
	// Before 2.82.1, as in Ubuntu's, gh pr edit asks for a field that GitHub has withdrawn.
	if err != nil && strings.Contains(err.Error(), "projectCards") {
		return g.patch(ctx, pr, fields)
	}
	return err
}

// patch changes a pull request through the REST API, in the repository that its address names.
func (g gh) patch(ctx context.Context, pr *listed, fields map[string]string) error {
	address, err := url.Parse(pr.URL)
	if err != nil {
		return err
	}
	repository := path.Dir(path.Dir(address.Path)) // of /OWNER/NAME/pull/NUMBER
	body, _ := json.Marshal(fields)                // It is plain text.
	_, err = g.run(ctx, string(body), "api", fmt.Sprintf("repos%s/pulls/%d", repository, pr.Number),
		"--hostname", address.Host, "--method", "PATCH", "--input", "-")
	return err
}

func (g gh) pr(ctx context.Context, stdin string, args ...string) (string, error) {
	if g.repository != "" {
		args = append(args, "--repo", g.repository)
	}
	return g.run(ctx, stdin, append([]string{"pr"}, args...)...)
}

func (g gh) run(ctx context.Context, stdin string, args ...string) (string, error) {
	result, err := proc.Run(ctx, proc.Command{
		Args: append([]string{"gh"}, args...), Dir: g.dir, Env: ghEnvironment(), Stdin: strings.NewReader(stdin), Timeout: ghTimeout,
	})
	said := text.Clip(text.Line(string(result.Stderr)), 500)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", failure.Usage("a pull request needs gh, the GitHub command line").Try("install it, then run gh auth login")
	case err != nil:
		return "", err
	case result.TimedOut:
		return "", failure.Unreachable("gh %s %s gave no answer in %s", args[0], args[1], ghTimeout).Try("check the network")
	case result.ExitCode == ghNeedsLogin:
		return "", failure.Usage("gh is not signed in").Try("run gh auth login, or set GH_TOKEN")
	case result.ExitCode != 0:
		return "", failure.Unreachable("gh %s %s: %s", args[0], args[1], said).Try("see gh auth status")
	}
	return strings.TrimSpace(string(result.Stdout)), nil
}

// ghEnvironment is the user's own, since gh may be a wrapper or use a keyring, less what would
// colour its JSON and the keys of models.
func ghEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "GH_FORCE_TTY" || name == "CLICOLOR_FORCE" ||
			strings.HasSuffix(name, "_API_KEY") || strings.HasSuffix(name, "_AUTH_TOKEN") || strings.HasSuffix(name, "_OAUTH_TOKEN")
	})
	return append(env, "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "NO_COLOR=1")
}
