package browser

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/cancel/browser/guard"
	"github.com/pawl/pawl/internal/cancel/browser/snapshot"
)

// Hidden stands in for a secret.
const Hidden = "[hidden]"

const (
	// maxProbes bounds the fields asked about in one snapshot; the values of the rest are hidden.
	maxProbes = 16
	// A shorter secret is hidden only where it is shown, as it would match by chance elsewhere.
	minSecretLength = 4
)

// classifyField runs in the page: a snapshot shows a password in clear, and does not mark it.
const classifyField = `field => {
  const hints = ['autocomplete', 'name', 'id', 'aria-label', 'placeholder'].map(a => field.getAttribute(a)).join(' ');
  if (field.type === 'password' || /passw|passphrase/i.test(hints)) return 'password';
  if (/one-time-code|\b(t?otp|2fa|mfa)\b/i.test(hints)) return 'code';
  return /\bcc-|card.?num|\b(cvc|cvv|pin|iban)\b/i.test(hints) ? 'private' : '';
}`

// SecretName matches the names of parameters whose values are not shown.
var SecretName = regexp.MustCompile(`(?i)pass|pwd|\bpw\b|secret|token|csrf|auth|session|otp|\bpin\b|\bcode\b|card|cv[cv]`)

// secrets remembers what secret fields have held, so that it can be hidden wherever it turns up.
type secrets struct {
	values []string
	// kinds caches each field's class, by URL, tab and ref.
	kinds map[fieldKey]snapshot.Secret
}

type fieldKey struct {
	url, ref, name string
	tab            int
}

// Mask hides every secret that the browser has seen in a field.
func (b *Browser) Mask(s string) string {
	for _, secret := range b.secrets.values {
		s = strings.ReplaceAll(s, secret, Hidden)
	}
	return s
}

var passwordName = regexp.MustCompile(`(?i)passw|pwd|(^|[._?])(pw|pass)$`)

// Remember takes note of the passwords in a sign-in's write, as no snapshot saw them typed.
func (b *Browser) Remember(write guard.Write) {
	for name, value := range write.Fields {
		if passwordName.MatchString(name) && value != "true" && value != "false" {
			b.secrets.learn(value)
		}
	}
}

// hideSecrets marks a page's secret fields, and takes their values out of it.
func (b *Browser) hideSecrets(ctx context.Context, page *snapshot.Page) error {
	probes := 0
	for i, node := range page.Nodes {
		if node.Role != "textbox" {
			continue
		}
		key := fieldKey{url: page.URL, ref: node.Ref, name: node.Name, tab: page.CurrentTab()}
		kind, known := b.secrets.kinds[key]
		if !known && node.Ref != "" && probes < maxProbes {
			probes++
			answer, err := b.evaluate(ctx, node.Ref, classifyField)
			if IsFatal(err) {
				return err
			}
			if kind, known = snapshot.Secret(answer), err == nil; known {
				b.secrets.kinds[key] = kind
			}
		}
		if page.Nodes[i].Secret = kind; kind != "" {
			b.secrets.learn(page.Element(i).Value())
		}
		if kind != "" || !known {
			page.HideValue(i, Hidden)
		}
	}
	b.maskPage(page)
	return nil
}

func (s *secrets) learn(value string) {
	if len(value) < minSecretLength || slices.Contains(s.values, value) {
		return
	}
	s.values = append(s.values, value, url.QueryEscape(value), url.PathEscape(value))
	slices.SortStableFunc(s.values, func(a, b string) int { return len(b) - len(a) })
}

func (b *Browser) maskPage(page *snapshot.Page) {
	page.URL, page.Title = b.maskURL(page.URL), b.Mask(page.Title)
	for i, tab := range page.Tabs {
		page.Tabs[i].URL, page.Tabs[i].Title = b.maskURL(tab.URL), b.maskURL(tab.Title)
	}
	for i, node := range page.Nodes {
		page.Nodes[i].Name, page.Nodes[i].Text = b.Mask(node.Name), b.Mask(node.Text)
	}
	if page.Dialog != nil {
		page.Dialog.Message = b.Mask(page.Dialog.Message)
	}
}

var urlParameter = regexp.MustCompile(`[?&#][^=&#?]+=[^&#]*`)

// maskURL hides secret parameters, such as those of a sign-in form that was sent by GET.
func (b *Browser) maskURL(address string) string {
	return urlParameter.ReplaceAllStringFunc(address, func(parameter string) string {
		name, value, _ := strings.Cut(parameter, "=")
		decoded, _ := url.QueryUnescape(value) // A value that does not decode is compared as it is.
		if SecretName.MatchString(name) || b.Mask(decoded+" "+value) != decoded+" "+value {
			return name + "=" + Hidden
		}
		return parameter
	})
}
