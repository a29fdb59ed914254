// Package wording reads what the words of a label, an address or an operation suggest.
//
// Words only ever excuse a step that they fully account for. A word that is not known here, in
// whatever language, makes pawl ask.
package wording

import (
	"regexp"
	"slices"
	"strings"
)

// A Set is a vocabulary of lower-case words.
type Set map[string]bool

func setOf(words string, more ...Set) Set {
	set := Set{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	for _, other := range more {
		for word := range other {
			set[word] = true
		}
	}
	return set
}

// Any reports whether one of the words is in the set.
func (s Set) Any(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// All reports whether there are words, and each is in the set.
func (s Set) All(words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !s[word] })
}

// In reports whether a text has a word of the set.
func (s Set) In(text string) bool { return s.Any(Split(text)) }

// Ends reports whether the last of the words is in the set.
func (s Set) Ends(words []string) bool { return len(words) > 0 && s[words[len(words)-1]] }

// The vocabularies.
var (
	// Quit holds the verbs of ending a subscription.
	Quit = setOf(`cancel unsubscribe terminate deactivate kündigen kuendigen abbestellen résilier resilier annuler
		cancelar annulla disdici opzeggen`)
	// Undo holds the verbs of taking a cancellation back.
	Undo = setOf(`restart resume rejoin reactivate resubscribe subscribe renew undo restore join keep`)
	// Grave holds the words of a change to an account or its bill, wherever they stand.
	Grave = setOf(`cancelled canceled unsubscribed delete pause upgrade downgrade pay buy purchase charge redeem
		restart rejoin reactivate resubscribe`, Quit)
	// Change holds the verbs that, as the name of an operation, mean a write.
	Change = setOf(`end stop remove close quit leave disable resume renew switch change update set save create add submit
		apply accept claim confirm finish finalize finalise complete commit execute do mutation mutate toggle optout`, Grave)
	// Read holds the verbs that, as the name of an operation, mean a read.
	Read = setOf(`get list fetch query load read view show search find lookup describe preview retrieve`)
	// Views names the pages and data that are only looked at.
	Views = setOf(`account accounts settings setting profile billing membership memberships subscription subscriptions
		plan plans details detail overview dashboard home help support faq invoices invoice history portal preferences
		manage status info me user customer offers options reasons config summary usage`)
	// Stages names the pages on the way out, before the last click.
	Stages = setOf(`confirm confirmation review survey reason reasons feedback offer offers step summary last why`)
	// Inquiries ends the name of an operation that only asks about cancelling, as CancelEligibility does.
	Inquiries = setOf(`eligibility eligible page preview options offers reasons info summary`)
	// Commit marks the label of a click that is meant to be final.
	Commit = setOf(`yes confirm permanently forever finish finalize finalise complete now immediately anyway pay buy
		agree accept upgrade switch ja oui sí jetzt`)
	// Onward marks the label of a control that goes on towards cancelling.
	Onward = setOf(`continue next proceed submit send skip decline thanks end leave stop cancellation`, Quit, Commit)
	// Telemetry names the endpoints and operations that only watch the visitor.
	Telemetry = setOf(`analytics collect collector track tracking tracker beacon telemetry metrics metric log logs logging rum
		pixel ping stats event events hit hits click clicks pageview impression vitals envelope insights matomo gtm heartbeat keepalive presence`)
	// Consent names what a cookie banner is about.
	Consent = setOf(`cookie cookies consent consents gdpr ccpa cmp tracking`)
	// Ended marks a sentence that speaks of a subscription's end.
	Ended = setOf(`cancelled canceled cancellation unsubscribed ends ended end expires expired terminated inactive until
		longer not no off gekündigt endet`)

	looking   = setOf(`my your the a to and of or go back view see show open more all page return center centre`, Views)
	leaving   = setOf(`done ok okay close dismiss got it log sign out logout print download receipt contact us`, looking)
	negating  = setOf(`no not don off stop end disable`, Quit)
	declining = setOf(`no thanks thank you not interested skip decline this the offer continue to with cancel cancellation
		cancelling canceling`)
)

var (
	humps   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	letters = regexp.MustCompile(`\pL+`)
	price   = regexp.MustCompile(`\p{Sc}|\d\s*%`)
	// word matches a run of the characters that tokens, ids and times are made of.
	word = regexp.MustCompile(`[\w+=-]+`)
)

// Split returns the words of a text or an identifier, in lower case.
func Split(text string) []string {
	return letters.FindAllString(strings.ToLower(humps.ReplaceAllString(text, "$1 $2")), -1)
}

// OnlyLooks reports whether a label names a page to look at and nothing else, as "Manage my plan" does.
func OnlyLooks(label string) bool { return looking.All(Split(label)) && !price.MatchString(label) }

// Declines reports whether a label only turns an offer down, as "No thanks" does.
func Declines(label string) bool {
	words := Split(label)
	refuses := slices.ContainsFunc(words, func(w string) bool { return w == "no" || w == "not" || w == "skip" || w == "decline" })
	return declining.All(words) && (refuses && !Quit.Any(words) || slices.Contains(words, "to"))
}

// Commits reports whether a label says that its click is final, or names a price.
func Commits(label string) bool { return Commit.In(label) || price.MatchString(label) }

// OffersToQuit reports whether a label is that of a control that starts a cancellation.
func OffersToQuit(label string) bool {
	words := Split(label)
	if len(words) == 0 || len(words) > 6 || words[0] == "how" || Undoes(label) || slices.Contains(words, "undo") {
		return false
	}
	return Quit.Any(words) || slices.Contains([]string{"end", "leave", "stop", "close"}, words[0]) && Views.Any(words)
}

// Undoes reports whether a label is that of a control that takes a cancellation back.
func Undoes(label string) bool {
	words := Split(label)
	return Undo.Any(words) && !negating.Any(words)
}

// LeadsAway reports whether a label is one that a farewell page has: it leaves, or starts again.
func LeadsAway(label string) bool {
	return leaving.All(Split(label)) && !OffersToQuit(label) || Undoes(label)
}

// IsToken recognises a token, an id or a time: one long word with digits spread through it.
func IsToken(value string) bool {
	count := 0
	for _, r := range value {
		if '0' <= r && r <= '9' {
			count++
		}
	}
	return len(value) >= 10 && !strings.ContainsAny(value, " \n") && (count >= 5 || count > 0 && len(value) >= 22)
}

// WithoutTokens returns a text with each token in it blotted out.
func WithoutTokens(text string) string {
	return word.ReplaceAllStringFunc(text, func(w string) string {
		if IsToken(w) || len(w) >= 32 {
			return "*"
		}
		return w
	})
}

// IsID reports whether a segment of a path stands for one of many, and so is not a page's name.
func IsID(segment string) bool {
	mixedCase := segment != strings.ToLower(segment) && len(segment) >= 8
	return strings.ContainsAny(segment, "0123456789") || len(segment) >= 20 || mixedCase
}
