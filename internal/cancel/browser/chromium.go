package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

// closeGrace is how long Chromium gets to save its cookies before it is killed.
const closeGrace = 3 * time.Second

const blankPage = "about:blank"

var chromiumFlags = []string{
	"--remote-debugging-pipe", "--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble",
	"--disable-search-engine-choice-screen", "--window-size=1280,900",
	// The browser talks to the site and to nobody else.
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
	"--disable-breakpad", "--disable-default-apps", "--disable-extensions", "--disable-domain-reliability",
	"--disable-component-extensions-with-background-pages", "--disable-client-side-phishing-detection",
	"--disable-features=AutofillServerCommunication,MediaRouter,OptimizationHints,Translate,PaintHolding," +
		"Prerender2,SpareRendererForSitePerProcess,InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI",
	// Playwright needs pages that run while hidden, and that load anew when revisited.
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
	"--disable-renderer-backgrounding", "--disable-back-forward-cache",
	// A keyring would ask for its password in a window that a headless run cannot show.
	"--password-store=basic", "--use-mock-keychain",
}

var displayVariables = []string{"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE"}

// chromium is a running browser whose every request passes the guard.
type chromium struct {
	process  *proc.Process
	pipes    []*os.File
	tether   *tether
	devtools *devtools
	traffic  *traffic
	targets  *targets
	relay    *relay
}

func startChromium(ctx context.Context, program string, options Options) (_ *chromium, err error) {
	c := &chromium{}
	defer func() {
		if err != nil {
			c.close(ctx)
		}
	}()
	if c.tether, err = newTether(ctx, options.Guard); err != nil {
		return nil, err
	}
	if err := c.spawn(ctx, program, options); err != nil {
		return nil, failure.Unreachable("%w", err).Try("set PAWL_BROWSER to Chrome or Chromium")
	}
	if err := c.traffic.intercept(ctx); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		c.process.Kill()
		return nil, failure.Unreachable("the browser %s did not start: %s", program, lastWords(c.process)).
			Try("check that it runs, try --headless, or set PAWL_BROWSER to another Chrome or Chromium")
	}
	c.tether.open.Store(true)
	c.relay, err = newRelay(ctx, c.devtools)
	return c, err
}

func (c *chromium) spawn(ctx context.Context, program string, options Options) error {
	theirInput, commands, inErr := os.Pipe()
	replies, theirOutput, outErr := os.Pipe()
	c.pipes = []*os.File{commands, replies}
	defer closeFiles(theirInput, theirOutput)
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	args := slices.Concat([]string{program, "--user-data-dir=" + options.ProfileDir}, chromiumFlags, c.tether.flags())
	if options.Headless {
		args = append(args, "--headless", "--disable-gpu")
	}
	if os.Geteuid() == 0 {
		// Chromium refuses to run as root with its sandbox. The second flag spares the window a warning about the first.
		args = append(args, "--no-sandbox", "--test-type")
	}
	if runtime.GOOS == "windows" {
		args = append(args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", theirInput.Fd(), theirOutput.Fd()))
	}
	// After Ctrl-C the browser is closed, not killed, so that a sign-in is saved.
	process, err := proc.Start(context.WithoutCancel(ctx), proc.Command{
		Args:       append(args, blankPage),
		Env:        proc.ScrubbedEnv(displayVariables...),
		ExtraFiles: []*os.File{theirInput, theirOutput},
	})
	if err != nil {
		return err
	}
	c.process, c.devtools = process, newDevtools(commands)
	c.traffic = &traffic{devtools: c.devtools, guard: options.Guard, inFlight: map[string]time.Time{}}
	c.targets = &targets{devtools: c.devtools, traffic: c.traffic}
	c.traffic.targets = c.targets
	go c.devtools.read(replies, func(event message) { c.targets.hear(ctx, event) })
	go func() { _, _ = io.Copy(io.Discard, process.Stdout) }()
	go func() {
		<-c.devtools.closed
		c.tether.sever()
	}()
	return nil
}

// onLoopback reports whether a service lives on this machine, and so has no business elsewhere.
func onLoopback(origins []string) bool {
	return !slices.ContainsFunc(origins, func(origin string) bool {
		parsed, err := url.Parse(origin)
		return err == nil && !guard.IsLoopback(parsed.Hostname())
	})
}

func (c *chromium) alive() bool {
	select {
	case <-c.devtools.closed:
		return false
	default:
		return true
	}
}

// bypassCaches makes a tab load from the site itself, until restore is called.
func (c *chromium) bypassCaches(ctx context.Context, tab target) (restore func(), err error) {
	restore = func() {
		c.devtools.post(tab.session, "Network.setCacheDisabled", params{"cacheDisabled": false})
		c.devtools.post(tab.session, "Network.setBypassServiceWorker", params{"bypass": false})
		c.devtools.post(tab.session, "Network.disable", nil)
	}
	return restore, cmp.Or(
		c.devtools.call(ctx, tab.session, "Network.enable", nil, nil),
		c.devtools.call(ctx, tab.session, "Network.setCacheDisabled", params{"cacheDisabled": true}, nil),
		c.devtools.call(ctx, tab.session, "Network.setBypassServiceWorker", params{"bypass": true}, nil),
	)
}

// close ends the browser. The network goes first, as a closing browser no longer asks the guard.
func (c *chromium) close(ctx context.Context) {
	if c.tether != nil {
		c.tether.sever()
		defer c.tether.close()
	}
	if c.relay != nil {
		c.relay.close()
	}
	if c.process != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeGrace)
		defer cancel()
		_ = c.devtools.call(ctx, "", "Browser.close", nil, nil) // If it will not close, it is killed.
		select {
		case <-c.process.Done():
		case <-ctx.Done():
		}
		c.process.Kill()
	}
	closeFiles(c.pipes...)
}

func closeFiles(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// lastWords returns the end of what a dead child wrote to stderr.
func lastWords(process *proc.Process) string {
	lines := strings.Split(strings.TrimSpace(process.Stderr()), "\n")
	words := text.Clip(text.Line(strings.Join(lines[max(0, len(lines)-4):], " ")), 500)
	return cmp.Or(words, fmt.Sprintf("exit code %d", process.Wait()))
}
