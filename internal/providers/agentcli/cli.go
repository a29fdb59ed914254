package agentcli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/providers/program"
	"github.com/pawl/pawl/internal/providers/wire"
	"github.com/pawl/pawl/provider"
)

// A cli is what differs between the agents.
type cli struct {
	name, title string
	program     string
	npm         string
	signIn      string
	// keyEnv and urlEnv are where it reads a key and the address that the key is for.
	keyEnv, urlEnv string
	// env names the other variables that say who the user is to this CLI.
	env []string
	// status are the arguments that make it say whether the user is signed in, or else its version.
	status []string
	// signedOut judges what status printed. If in doubt it says no.
	signedOut func(l *launch, said string) bool

	// callsAtOnce says that it makes a reply's calls side by side, after announcing them in order.
	callsAtOnce bool
	// exitsWithStatus says that its exit code is the low byte of an HTTP status.
	exitsWithStatus bool

	prepare func(context.Context, *launch) error
	// read takes in one line of its output.
	read func(event gjson.Result, into *account)
	// readLog, if set, takes in one event of its telemetry.
	readLog func(record logRecord, into *account)
}

// A launch is one start of a CLI, which prepare fills in.
type launch struct {
	config provider.Config
	// dir is private and holds systemFile. The CLI runs in its folder workFolder.
	dir, systemFile string
	// toolsURL is empty if there are no tools. The token for it is in tokenEnv.
	toolsURL string
	// collectorURL takes OpenTelemetry over HTTP, with the same token. It is there if toolsURL is.
	collectorURL string
	// usageLag is how long after a call the usage of its reply may come. Zero means not before the exit.
	usageLag time.Duration

	args []string
	env  []string // as proc.ScrubbedEnv takes them
}

const (
	serverName = "pawl"
	tokenEnv   = "PAWL_TOOLS_TOKEN"
	workFolder = "work"
)

// An account is what a CLI has printed so far.
type account struct {
	text     string // its last words
	finished bool
	stop     provider.Stop
	failure  string
	status   int // the HTTP status behind failure, if known
	// usage is the sum of its reports so far, which cover this many replies. total is what it says at its exit.
	usage, total provider.Usage
	replies      int
	// opened is the usage that the reply under way began with.
	opened provider.Usage
	// announced are the calls that the model has written and pawl has not yet taken.
	announced []provider.Call
}

func (c *cli) info() provider.Info {
	return provider.Info{
		Name:        c.name,
		Description: fmt.Sprintf("Your installed %s (%s), with its own sign-in", c.title, c.program),
		ConfigKeys:  []string{"model", "command", "base_url", "key_env", "env", "response_timeout"},
		Unbounded:   true,
	}
}

func (c *cli) newLaunch(config provider.Config) (*launch, error) {
	if err := program.NeedKey(config.KeyEnv); err != nil {
		return nil, err
	}
	command := config.Command
	if len(command) == 0 {
		command = []string{c.program}
	}
	args, err := program.Locate(command, "install it with npm install -g "+c.npm)
	if err != nil {
		return nil, err
	}
	// The CLI needs the user's keyring and proxy, which other children do not get.
	l := &launch{config: config, args: args, env: []string{
		"DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy",
	}}
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		l.env = append(l.env, name+"="+strings.Trim(os.Getenv("NO_PROXY")+","+os.Getenv("no_proxy")+",127.0.0.1", ","))
	}
	if config.BaseURL == "" {
		l.env = slices.Concat(l.env, c.env, []string{c.urlEnv, c.keyEnv})
	} else {
		// The usual keys were set for another address.
		l.env = append(l.env, c.urlEnv+"="+config.BaseURL, c.keyEnv+"=unset")
	}
	l.env = append(l.env, config.Env...)
	if config.KeyEnv != "" {
		l.env = append(l.env, c.keyEnv+"="+strings.TrimSpace(os.Getenv(config.KeyEnv)))
	}
	return l, nil
}

// getenv returns a variable as the CLI will see it.
func (l *launch) getenv(name string) (value string) {
	for _, pair := range proc.ScrubbedEnv(l.env...) {
		if found, ok := strings.CutPrefix(pair, name+"="); ok {
			value = found
		}
	}
	return value
}

// home returns the folder that variable names, or else usual in the user's home.
func (l *launch) home(variable, usual string) string {
	home, _ := os.UserHomeDir() // With no home, nothing is found there.
	return cmp.Or(l.getenv(variable), filepath.Join(home, usual))
}

func (l *launch) secrets() []string { return program.Secrets(proc.ScrubbedEnv(l.env...)) }

// validate checks that the CLI starts and, where it can say so, that the user is signed in.
func (c *cli) validate(ctx context.Context, config provider.Config) error {
	l, err := c.newLaunch(config)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "pawl-"+c.name+"-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	result, err := proc.Run(ctx, proc.Command{Args: slices.Concat(l.args, c.status), Dir: dir, Env: proc.ScrubbedEnv(l.env...), MaxOutput: 1 << 20})
	switch said := result.Output(); {
	case err != nil:
		return err
	case l.getenv(c.keyEnv) == "" && c.signedOut(l, said):
		return &provider.Error{Kind: provider.Misconfigured, Message: c.title + " is not signed in", Hint: c.signInHint()}
	case result.ExitCode == 126 || result.ExitCode == 127 || (result.ExitCode != 0 && strings.Contains(said, "install")):
		complaint := wire.Excerpt(wire.Redact(said, l.secrets()...))
		return &provider.Error{Kind: provider.Misconfigured, Message: c.program + " does not start: " + complaint, Hint: "install it again: npm install -g " + c.npm}
	}
	return nil
}

func (c *cli) signInHint() string { return fmt.Sprintf("run %s, or set %s", c.signIn, c.keyEnv) }
