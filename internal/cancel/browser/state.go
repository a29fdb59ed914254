package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/cancel/wording"
	"github.com/pawl/pawl/internal/disk"
)

//go:embed storage.js
var storageScript string

// storagePatience is short, since a page that shows a dialog does not answer at all.
const storagePatience = 5 * time.Second

// A state is what the browser stored when the person was signed in and pawl had clicked nothing.
//
// A page may store a change that it never sent, show it as done, and send it on its next load. So
// the account page is read with no more than this, and the next run starts from it.
type state struct {
	Cookies []cookie `json:"cookies"`
	// Storage holds the entries of each origin, as storage.js names them.
	Storage map[string]entries `json:"storage"`
}

type entries = map[string]string

// A cookie is as the DevTools protocol has it. It is passed back whole.
type cookie map[string]any

func (c cookie) key() string { return fmt.Sprint(c["name"], " ", c["domain"], " ", c["path"]) }

const stateFile = "pawl-state.json"

var signInKey = regexp.MustCompile(`(?i)auth|token|session|jwt|login|credential|oidc|msal|sid\b|[cx]srf`)

// renewed returns the entries of then, with each token that the site has renewed or issued since.
func renewed(then, now entries) entries {
	kept := maps.Clone(then)
	if kept == nil {
		kept = entries{}
	}
	for key, value := range now {
		old, had := then[key]
		blurred := wording.WithoutTokens(value)
		issued := signInKey.MatchString(nameOf(key)) && strings.Trim(blurred, `*."`) == ""
		if issued || had && blurred == wording.WithoutTokens(old) {
			kept[key] = value
		}
	}
	return kept
}

// nameOf drops the kind from the key of an entry.
func nameOf(key string) string {
	if _, name, found := strings.Cut(key, ","); found {
		return name
	}
	return key
}

// signInOnly returns the entries that look like part of a sign-in, with the databases that hold them.
func signInOnly(all entries) entries {
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(key, value string) bool {
		return !strings.HasPrefix(key, `["schema"`) && !signInKey.MatchString(nameOf(key)) && !signInKey.MatchString(value)
	})
	return kept
}

func (c *chromium) cookies(ctx context.Context, browserContext string) ([]cookie, error) {
	var got struct{ Cookies []cookie }
	err := c.devtools.call(ctx, "", "Storage.getCookies", inContext(browserContext, params{}), &got)
	return got.Cookies, err
}

func (c *chromium) setCookies(ctx context.Context, browserContext string, cookies []cookie) error {
	if len(cookies) == 0 {
		return nil
	}
	return c.devtools.call(ctx, "", "Storage.setCookies", inContext(browserContext, params{"cookies": cookies}), nil)
}

func inContext(browserContext string, arguments params) params {
	if browserContext != "" {
		arguments["browserContextId"] = browserContext
	}
	return arguments
}

// serversCookies returns the cookies of now, without what a script may have changed since then.
func serversCookies(then, now []cookie) (kept []cookie) {
	values := func(cookies []cookie) entries {
		all := entries{}
		for _, c := range cookies {
			all[c.key()] = fmt.Sprint(c["value"])
		}
		return all
	}
	trusted := renewed(values(then), values(now))
	for _, c := range now {
		if value, ok := trusted[c.key()]; c["httpOnly"] == true || signInKey.MatchString(fmt.Sprint(c["name"])) {
			kept = append(kept, c)
		} else if ok {
			c = maps.Clone(c)
			c["value"] = value
			kept = append(kept, c)
		}
	}
	return kept
}

// onStorage calls a function of storage.js in a tab.
func (c *chromium) onStorage(ctx context.Context, tab target, function string, argument, result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, storagePatience, Refusal("the page's storage could not be reached"))
	defer cancel()
	encoded, err := json.Marshal(argument)
	if err != nil {
		return err
	}
	var answer struct {
		Result    struct{ Value json.RawMessage }
		Exception json.RawMessage `json:"exceptionDetails"`
	}
	expression := fmt.Sprintf("%s.%s(%s)", strings.TrimSpace(storageScript), function, encoded)
	arguments := params{"expression": expression, "awaitPromise": true, "returnByValue": true}
	switch err := c.devtools.call(ctx, tab.session, "Runtime.evaluate", arguments, &answer); {
	case err != nil:
		return err
	case answer.Exception != nil:
		return Refusal("the page has no storage")
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.Result.Value, result)
}

// storage reads the entries of the origin of each open tab. A tab that has none is passed over.
func (c *chromium) storage(ctx context.Context) (map[string]entries, error) {
	all := map[string]entries{}
	for _, tab := range c.targets.tabs(false) {
		var got struct {
			Origin  string
			Entries entries
		}
		if err := c.onStorage(ctx, tab, "read", nil, &got); IsFatal(err) {
			return nil, err
		} else if err == nil && all[got.Origin] == nil {
			all[got.Origin] = got.Entries
		}
	}
	return all, nil
}

// rewrite brings an origin's storage, as a tab sees it, to what wanted makes of it.
func (c *chromium) rewrite(ctx context.Context, tab target, origin string, wanted func(now entries) entries) error {
	if err := c.devtools.call(ctx, tab.session, "Page.navigate", params{"url": origin + emptyPath}, nil); err != nil {
		return err
	}
	var now struct {
		Origin  string
		Entries entries
	}
	// The tab may still show the page before.
	for tries := 0; now.Origin != origin; tries++ {
		if err := c.onStorage(ctx, tab, "read", nil, &now); IsFatal(err) {
			return err
		} else if tries > 100 {
			return Refusal("the storage of " + origin + " could not be reached")
		} else if now.Origin != origin {
			_ = Pause(ctx, pollInterval) // Once ctx has ended, the next read fails.
		}
	}
	changes, want := map[string]*string{}, wanted(now.Entries)
	for key := range now.Entries {
		if _, stays := want[key]; !stays {
			changes[key] = nil
		}
	}
	for key, value := range want {
		if have, had := now.Entries[key]; !had || have != value {
			changes[key] = &value
		}
	}
	return c.onStorage(ctx, tab, "write", changes, nil)
}

// Mark takes what the browser stores now as the state to read the account page with, and to start from.
func (b *Browser) Mark(ctx context.Context) error {
	storage, err := b.chromium.storage(ctx)
	if err != nil {
		return err
	}
	if b.state.Cookies, err = b.chromium.cookies(ctx, ""); err != nil {
		return err
	}
	if b.state.Storage == nil {
		b.state.Storage = map[string]entries{}
	}
	maps.Copy(b.state.Storage, storage)
	return b.saveState()
}

func (b *Browser) saveState() error {
	encoded, err := json.Marshal(b.state)
	if err != nil {
		return err
	}
	return disk.WriteFile(filepath.Join(b.options.ProfileDir, stateFile), encoded, 0o600)
}

// rollBack undoes what the last run's clicks left in storage, and brings back its session cookies.
func (b *Browser) rollBack(ctx context.Context) error {
	saved, err := os.ReadFile(filepath.Join(b.options.ProfileDir, stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(saved, &b.state)
	}
	if err != nil {
		return fmt.Errorf("read %s in the browser's profile: %w", stateFile, err)
	}
	c := b.chromium
	have, err := c.cookies(ctx, "")
	if err != nil {
		return err
	}
	lost := slices.DeleteFunc(slices.Clone(b.state.Cookies), func(saved cookie) bool {
		return saved["session"] != true || slices.ContainsFunc(have, func(c cookie) bool { return c.key() == saved.key() })
	})
	if err := c.setCookies(ctx, "", append(lost, b.undoingScripts(have)...)); err != nil {
		return err
	}
	tab, err := c.targets.firstTab(ctx, false)
	if err != nil {
		return err
	}
	restore, err := c.bypassCaches(ctx, tab)
	defer restore()
	if err != nil {
		return err
	}
	for origin, then := range b.state.Storage {
		if !b.options.Guard.Rules().Owns(origin) {
			continue
		}
		if err := c.rewrite(ctx, tab, origin, func(now entries) entries { return renewed(then, now) }); err != nil {
			return err
		}
	}
	return nil
}

// undoingScripts returns what to set so that the service's cookies are without a script's changes since Mark.
func (b *Browser) undoingScripts(have []cookie) (undoing []cookie) {
	kept := serversCookies(b.state.Cookies, have)
	for _, c := range have {
		domain := "." + strings.TrimPrefix(fmt.Sprint(c["domain"]), ".")
		isOwn := slices.ContainsFunc(b.options.Guard.Rules().Origins, func(origin string) bool {
			parsed, err := url.Parse(origin)
			return err == nil && strings.HasSuffix("."+parsed.Hostname(), domain)
		})
		i := slices.IndexFunc(kept, func(other cookie) bool { return other.key() == c.key() })
		switch {
		case isOwn && i < 0:
			c = maps.Clone(c)
			c["expires"] = 1
			undoing = append(undoing, c)
		case isOwn && kept[i]["value"] != c["value"]:
			undoing = append(undoing, kept[i])
		}
	}
	return undoing
}

// Stored returns what the open pages keep in the browser, without the tokens and times that change by themselves.
func (b *Browser) Stored(ctx context.Context) (string, error) {
	storage, err := b.chromium.storage(ctx)
	maps.DeleteFunc(storage, func(_ string, all entries) bool { return len(all) == 0 })
	return wording.WithoutTokens(fmt.Sprint(storage)), err
}

// Aside calls read with a new, blank tab as the current one. The tab shares nothing with the
// others but the sign-in; with whole, it also has all else that Mark saw stored.
func (b *Browser) Aside(ctx context.Context, whole bool, read func() error) error {
	c := b.chromium
	var made struct{ BrowserContextID string }
	if err := c.devtools.call(ctx, "", "Target.createBrowserContext", nil, &made); err != nil {
		return err
	}
	id := made.BrowserContextID
	c.targets.setAside(id)
	defer func() {
		_ = c.devtools.call(ctx, "", "Target.disposeBrowserContext", inContext(id, params{}), nil) // It goes with the browser.
		c.targets.setAside("")
	}()
	cookies, err := c.cookies(ctx, "")
	if err != nil {
		return err
	}
	given := serversCookies(b.state.Cookies, cookies)
	if err := c.setCookies(ctx, id, given); err != nil {
		return err
	}
	if err := b.furnish(ctx, id, whole); err != nil {
		return err
	}
	if err := read(); err != nil {
		return err
	}
	// The site may have renewed the sign-in, or the person have signed in again.
	if b.state.Cookies, err = c.cookies(ctx, id); err != nil {
		return err
	}
	changed := slices.DeleteFunc(slices.Clone(b.state.Cookies), func(now cookie) bool {
		return slices.ContainsFunc(given, func(then cookie) bool { return then.key() == now.key() && then["value"] == now["value"] })
	})
	return errors.Join(c.setCookies(ctx, "", changed), b.saveState())
}

// StoresMore reports whether Aside would give its tab more with whole than without.
func (b *Browser) StoresMore() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(b.state.Storage)), func(all entries) bool { return len(signInOnly(all)) < len(all) })
}

// furnish opens a tab in a new browser context, gives it its storage, and makes it the current one.
func (b *Browser) furnish(ctx context.Context, browserContext string, whole bool) error {
	c := b.chromium
	others, err := b.countTabs(ctx)
	if err != nil {
		return err
	}
	storage, err := c.storage(ctx)
	if err != nil {
		return err
	}
	if err := c.devtools.call(ctx, "", "Target.createTarget", inContext(browserContext, params{"url": blankPage}), nil); err != nil {
		return err
	}
	tab, err := c.targets.firstTab(ctx, true)
	if err != nil {
		return err
	}
	for origin, then := range b.state.Storage {
		given := renewed(then, storage[origin])
		if !whole {
			given = signInOnly(given)
		}
		if len(given) > 0 {
			if err := c.rewrite(ctx, tab, origin, func(entries) entries { return given }); err != nil {
				return err
			}
		}
	}
	for deadline := time.Now().Add(callTimeout); time.Now().Before(deadline); {
		if count, err := b.countTabs(ctx); err != nil {
			return err
		} else if count > others {
			return b.SelectTab(ctx, count-1)
		}
		_ = Pause(ctx, pollInterval) // Once ctx has ended, the next count fails.
	}
	return ErrTimeout
}
