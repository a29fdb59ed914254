package guard

import (
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/wording"
)

// A Cause is the action that the page is reacting to.
type Cause struct {
	// Label is all that the element says of itself, and Link is where it points.
	Label, Link string
	// Page is the URL of the page that it is on.
	Page string
	// Opens says that the action is to load a URL that the service file names.
	Opens bool
	// Fills says that the action gives a field its value.
	Fills bool
	// Consent says that the element is part of a cookie banner.
	Consent bool
	// AfterStore says that the action before this one changed what the site keeps in the browser.
	AfterStore bool
	// Approved says that the person agreed beforehand. That covers the action's own request.
	Approved bool
}

func (c Cause) onlyLooks() bool { return c.Opens || wording.OnlyLooks(c.Label) }

// A phase says what a page's requests are put down to.
type phase int

const (
	// touched: an action that nobody has approved. A guard starts so.
	touched phase = iota
	// loading: the page itself, on which nothing has been done.
	loading
	// consented: an action whose own request has had its yes.
	consented
)

var (
	staticFile = regexp.MustCompile(`(?i)^\.(m?js|css|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|otf|wasm|map|mp[34]|webm)$`)
	// placeKey matches the parameters that say where on a site one is.
	placeKey = regexp.MustCompile(`^(_|_rsc|tab|page|step|section|view|lang|locale|from|source|utm_\w+)$`)
	// numberedStage matches an address that counts the pages on the way out.
	numberedStage = regexp.MustCompile(`/\d/?$|[?&]step=\d$`)
)

// harmlessGet reports whether both the action and the address say that a GET only looks.
// onTheWayOut says that the person has agreed to an earlier step of the cancellation.
func (c call) harmlessGet(cause Cause, onTheWayOut bool) bool {
	last := wording.Split(c.lastSegment())
	switch {
	case c.Kind == Asset:
		return c.isStatic() || c.effect != writes && (cause.onlyLooks() || !c.isPixel() && !c.target.Query().Has("callback"))
	case cause.Label != "" && wording.Declines(cause.Label):
		isStage := wording.Stages.Ends(last) || numberedStage.MatchString(c.target.RequestURI())
		if onTheWayOut && isStage && c.isPlain(cause.Page) {
			return true
		}
	case cause.onlyLooks():
		return c.effect != writes && (!c.navigates() || c.isPlain(cause.Page))
	}
	named := c.effect == reads || c.effect == opaque && wording.Views.Ends(last)
	opensSocket := strings.HasPrefix(c.target.Scheme, "ws") && c.effect != writes
	return !c.navigates() && !wording.Commits(cause.Label) && (named && c.isPlain(cause.Page) || opensSocket)
}

func (c call) isStatic() bool { return staticFile.MatchString(path.Ext(c.target.Path)) }

// isPixel tells an image that names no file. A script may load one only to tell the site something.
func (c call) isPixel() bool {
	namesFile := slices.ContainsFunc(slices.Collect(maps.Values(c.write.Fields)), func(value string) bool {
		return staticFile.MatchString(path.Ext(value))
	})
	return c.Kind == Asset && strings.HasPrefix(c.Header.Get("Accept"), "image/") && !c.isStatic() && !namesFile
}

// isPlain reports whether an address carries no parameter and no token, beyond those of the page.
func (c call) isPlain(page string) bool {
	for key, values := range c.target.Query() {
		if !placeKey.MatchString(key) && !strings.Contains(page, url.Values{key: values}.Encode()) {
			return false
		}
	}
	return !slices.ContainsFunc(strings.Split(c.target.Path, "/"), func(segment string) bool {
		return wording.IsID(segment) && len(segment) > 6 && !strings.Contains(page, segment)
	})
}

var (
	watchingWord   = regexp.MustCompile(`(?i)^(\$?(auto)?(click|page_?view|impression|scroll|track)|.*[_ .-](click|clicked|viewed))$`)
	watchingFolder = regexp.MustCompile(`(?i)/_?(analytics|telemetry|track|tracking|collect|beacon|insights)/`)
	loggingFolder  = regexp.MustCompile(`(?i)/_?(events?|logs?|metrics|stats)/`)
	watchingCall   = regexp.MustCompile(`(?i)^(track|log|analytics|telemetry|metrics)($|[^a-z]|(?-i:[A-Z]))`)
)

// telemetry reports whether a request only tells the site about its visitor, and whether that is
// sure. What is taken for telemetry is never sent, so a mistake here cannot act.
func (c call) telemetry(cause Cause) (is, sure bool) {
	switch {
	case c.navigates():
		return false, false
	case c.Method != Message && watchingFolder.MatchString(c.target.Path):
		return true, c.effect != writes
	case c.Method != Message && c.effect == writes && loggingFolder.MatchString(c.target.Path):
		return true, false
	case !c.isGet() && c.Method != Message && !c.isGrave() && c.effect != reads && wording.Consent.In(c.lastSegment()):
		return true, false
	case c.Method != Message && c.routeEffect() == writes:
		return false, false
	case len(c.names) > 0 && !slices.ContainsFunc(c.names, func(name string) bool { return !watchingCall.MatchString(name) }):
		return true, true
	case c.Method == Message, c.numbered && c.Kind != Beacon, c.effect == reads:
		return false, false
	case wording.Telemetry.In(c.lastSegment()):
		return true, !c.saysGrave() || c.watches(cause)
	}
	return c.Kind == Beacon || c.isPixel() || c.watches(cause), false
}

// watches reports whether the fields describe the click, where an action's own would describe its effect.
func (c call) watches(cause Cause) bool {
	for key, value := range c.write.Fields {
		quotes := len(cause.Label) > 3 && strings.EqualFold(strings.TrimSpace(value), cause.Label)
		if watchingWord.MatchString(value) || quotes && describesElement.MatchString(key) {
			return true
		}
	}
	return false
}

var (
	describesElement = regexp.MustCompile(`(?i)label|text|target|element|click|^el$`)
	aboutChoices     = regexp.MustCompile(`(?i)privacy|prefs|preferences|banner|necessary|essential`)
)

// recordsConsent reports whether a request says that it is about cookies, and about nothing graver.
func (c call) recordsConsent() bool {
	says := c.target.Path + " " + c.write.Operation
	for key, value := range c.write.Fields {
		if says += " " + key; len(value) < 20 {
			says += " " + value
		}
	}
	return !c.isGrave() && (wording.Consent.In(says) || aboutChoices.MatchString(says))
}

// signsIn recognises the form by which one site hands a sign-in to another.
func (c call) signsIn() bool {
	has := func(key string) bool { return c.write.Fields[key] != "" }
	return has("SAMLRequest") || has("SAMLResponse") || has("id_token") || has("code") && has("state")
}
