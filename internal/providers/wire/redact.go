package wire

import (
	"encoding/json"
	"net/url"
	"strings"
)

// Redact removes secrets from an error's text, as written and as JSON or a URL would spell them.
func Redact(s string, secrets ...string) string { return redact(s, 4, secrets) }

// RedactReply is Redact for what a model wrote. It spares short keys, as a
// placeholder such as "none" or "not-needed" is an ordinary word there.
func RedactReply(s string, secrets ...string) string { return redact(s, 12, secrets) }

func redact(s string, shortest int, secrets []string) string {
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); len(secret) < shortest {
			continue
		}
		quoted, _ := json.Marshal(secret) // A string always marshals.
		for _, form := range []string{secret, string(quoted[1 : len(quoted)-1]), url.QueryEscape(secret), strings.ReplaceAll(secret, "/", `\/`)} {
			s = strings.ReplaceAll(s, form, "[redacted]")
		}
	}
	return s
}
