// Package browser drives Chrome or Chromium through Playwright MCP, behind a guard on what it sends.
//
// pawl starts the browser itself, on a pipe, and hears of each request there. The server reaches
// the browser only through a relay onto that pipe, and the browser reaches the network only
// through a tether inside pawl. So whichever of the three dies, no write gets out unjudged.
package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
)

// After either of these errors, nobody knows whether an action took place.
var (
	ErrLost    = errors.New("the connection to the browser was lost")
	ErrTimeout = errors.New("the browser did not answer in time")
)

// A Refusal is the error of a tool that worked, and could not do what it was asked.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// IsFatal reports whether err is more than a Refusal.
func IsFatal(err error) bool {
	_, refused := errors.AsType[Refusal](err)
	return err != nil && !refused
}

// Options say how to open a browser.
type Options struct {
	// ProfileDir is an absolute path. It is made private.
	ProfileDir string
	Headless   bool
	Guard      *guard.Guard
}

// A Browser is a guarded browser with its server. It is for one goroutine.
type Browser struct {
	options  Options
	programs Programs
	profile  *profile
	chromium *chromium
	server   *server
	secrets  secrets
	state    state
}

// Open starts the browser and the server. Once ctx ends nothing more is sent; call Close all the same.
func Open(ctx context.Context, options Options) (*Browser, error) {
	programs, err := FindPrograms(ctx)
	if err != nil {
		return nil, err
	}
	profile, err := openProfile(ctx, options.ProfileDir)
	if err != nil {
		return nil, err
	}
	b := &Browser{options: options, programs: programs, profile: profile}
	if err := b.Restart(ctx); err != nil {
		b.Close(ctx)
		return nil, err
	}
	return b, nil
}

// Restart starts a new browser, with one blank tab, and a new server.
func (b *Browser) Restart(ctx context.Context) (err error) {
	b.closeServer()
	b.closeChromium(ctx)
	if b.chromium, err = startChromium(ctx, b.programs.Browser, b.options); err != nil {
		return err
	}
	b.options.Guard.Discard(nil)
	if err := b.rollBack(ctx); err != nil {
		return err
	}
	return b.Reconnect(ctx)
}

// Reconnect starts a new server for a browser that is Alive.
func (b *Browser) Reconnect(ctx context.Context) (err error) {
	b.closeServer()
	b.secrets.kinds = map[fieldKey]snapshot.Secret{}
	b.server, err = startServer(ctx, b.programs.Server, b.profile.scratch, b.chromium.relay.endpoint)
	return err
}

// Alive reports whether the browser itself still runs, with its tabs as they were.
func (b *Browser) Alive() bool { return b.chromium != nil && b.chromium.alive() }

// ListedIn returns how long the server took from its start to list its tools.
func (b *Browser) ListedIn() time.Duration { return b.server.listedIn }

// Close ends every process, and frees the profile.
func (b *Browser) Close(ctx context.Context) {
	if b.chromium != nil {
		b.chromium.tether.sever() // Losing the server may dismiss a dialog, and so wake its page.
	}
	b.closeServer()
	b.closeChromium(ctx)
	b.profile.close()
}

func (b *Browser) closeServer() {
	if b.server != nil {
		b.server.close()
		b.server = nil
	}
}

func (b *Browser) closeChromium(ctx context.Context) {
	if b.chromium != nil {
		b.chromium.close(ctx)
		b.chromium = nil
	}
}

func (b *Browser) call(ctx context.Context, tool string, arguments params) (answer, error) {
	if b.server == nil {
		return answer{}, ErrLost
	}
	// A server whose browser has died may never answer.
	watched, stop := context.WithCancel(ctx)
	defer stop()
	go func(closed <-chan struct{}) {
		select {
		case <-closed:
			stop()
		case <-watched.Done():
		}
	}(b.chromium.devtools.closed)
	got, err := b.server.call(watched, tool, arguments)
	switch {
	case ctx.Err() != nil:
		return answer{}, ctx.Err()
	case !b.chromium.alive():
		return answer{}, ErrLost
	case err != nil && !IsFatal(err):
		return got, Refusal(b.maskURL(b.Mask(strings.ReplaceAll(err.Error(), b.chromium.relay.path, "/"+Hidden))))
	}
	return got, err
}

// act runs a tool that may change the page, and waits for the page to settle.
func (b *Browser) act(ctx context.Context, tool string, arguments params) error {
	// The server waits for the answers to an action's requests, and a held one gets none.
	watched, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for Pause(watched, pollInterval) == nil {
			if tool != "browser_navigate" && b.options.Guard.Stalls() {
				_ = Pause(watched, quietTime)
				stop()
			}
		}
	}()
	_, err := b.call(watched, tool, arguments)
	if watched.Err() != nil {
		err = ctx.Err()
	}
	if IsFatal(err) {
		return err
	}
	return cmp.Or(b.Settle(ctx), err)
}

// Activity reports whether a page is at work on the network, and how many documents tabs have loaded.
func (b *Browser) Activity() (busy bool, documents int) {
	t := b.chromium.traffic
	busy, _ = t.busy()
	t.mu.Lock()
	defer t.mu.Unlock()
	return busy, t.documents
}

// Settle waits until the page has made no request for a moment, and an approved write is answered.
func (b *Browser) Settle(ctx context.Context) error { return b.chromium.traffic.settle(ctx) }

// Snapshot reads the current tab, with its secrets hidden.
func (b *Browser) Snapshot(ctx context.Context) (snapshot.Page, error) {
	got, callErr := b.call(ctx, "browser_snapshot", params{})
	page, err := snapshot.Parse(got.text)
	if callErr != nil && page.Dialog == nil {
		return snapshot.Page{}, callErr
	}
	if err != nil {
		return snapshot.Page{}, Refusal(b.Mask(err.Error()))
	}
	if page.Dialog != nil && page.Dialog.Kind == snapshot.FileChooser {
		// With no paths the chooser is cancelled: no file of the user's goes to a site.
		if err := b.act(ctx, "browser_file_upload", params{}); err != nil {
			return snapshot.Page{}, err
		}
		return b.Snapshot(ctx)
	}
	if err := b.hideSecrets(ctx, &page); err != nil {
		return snapshot.Page{}, err
	}
	return page, nil
}

// evaluate runs a function of pawl's own on an element, and returns the string that it gives.
func (b *Browser) evaluate(ctx context.Context, ref, function string) (string, error) {
	got, err := b.call(ctx, "browser_evaluate", params{"target": ref, "function": function})
	if err != nil {
		return "", err
	}
	var value string
	if err := json.NewDecoder(strings.NewReader(strings.TrimPrefix(got.text, "### Result\n"))).Decode(&value); err != nil {
		return "", Refusal("the element could not be read")
	}
	return value, nil
}

// FrameURL returns the address of what a frame shows, which a snapshot leaves out.
func (b *Browser) FrameURL(ctx context.Context, ref string) (string, error) {
	return b.evaluate(ctx, ref, `frame => frame.contentDocument ? location.href : frame.src`)
}

// Screenshot returns the current tab as a PNG.
func (b *Browser) Screenshot(ctx context.Context) ([]byte, error) {
	got, err := b.call(ctx, "browser_take_screenshot", params{"type": "png", "scale": "css"})
	if err == nil && len(got.image) == 0 {
		err = Refusal("the server returned no image")
	}
	return got.image, err
}

// Click clicks an element of the last snapshot.
func (b *Browser) Click(ctx context.Context, ref string) error {
	return b.act(ctx, "browser_click", params{"target": ref})
}

// Type replaces the content of a field. It presses no key, so it cannot submit a form.
func (b *Browser) Type(ctx context.Context, ref, content string) error {
	return b.act(ctx, "browser_type", params{"target": ref, "text": content})
}

// Select chooses options of a list.
func (b *Browser) Select(ctx context.Context, ref string, values []string) error {
	return b.act(ctx, "browser_select_option", params{"target": ref, "values": values})
}

// AnswerDialog accepts or dismisses the open dialog.
func (b *Browser) AnswerDialog(ctx context.Context, accept bool) error {
	return b.act(ctx, "browser_handle_dialog", params{"accept": accept})
}

// Navigate opens a URL in the current tab.
func (b *Browser) Navigate(ctx context.Context, address string) error {
	return b.act(ctx, "browser_navigate", params{"url": address})
}

// SelectTab makes a tab the current one.
func (b *Browser) SelectTab(ctx context.Context, index int) error {
	_, err := b.call(ctx, "browser_tabs", params{"action": "select", "index": index})
	return err
}

func (b *Browser) countTabs(ctx context.Context) (int, error) {
	got, err := b.call(ctx, "browser_tabs", params{"action": "list"})
	listed, _, _ := strings.Cut(got.text, "### Modal state")
	// The answer may list the tabs twice.
	return len(slices.Compact(slices.Sorted(slices.Values(tabEntry.FindAllString(listed, -1))))), err
}

var tabEntry = regexp.MustCompile(`(?m)^- \d+:`)

// Fresh loads a URL in the current tab and calls read. Until read returns, nothing comes from the
// HTTP cache or a service worker.
func (b *Browser) Fresh(ctx context.Context, address string, read func() error) error {
	if _, err := b.call(ctx, "browser_navigate", params{"url": blankPage}); err != nil {
		return err
	}
	tabs := b.chromium.targets.tabs(true)
	if len(tabs) == 0 {
		tabs = b.chromium.targets.tabs(false)
	}
	for _, tab := range tabs {
		restore, err := b.chromium.bypassCaches(ctx, tab)
		defer restore()
		if err != nil {
			return err
		}
	}
	if err := b.Navigate(ctx, address); err != nil {
		return err
	}
	return read()
}
