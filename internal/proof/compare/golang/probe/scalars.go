package probe

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// hints are what one input says of the values worth trying in it.
type hints struct {
	// peers are its other values, by type.
	peers map[reflect.Type][]*node
	// gaps are how far its comparisons were from equal.
	gaps []int64
}

const maxLength = 5000

func textNodes(texts []string) []*node {
	seen := map[string]bool{}
	var nodes []*node
	for _, text := range texts {
		if !seen[text] {
			seen[text], nodes = true, append(nodes, textNode(text))
		}
	}
	return nodes
}

func head[T any](items []T, n int) []T { return items[:min(len(items), n)] }

func fits(t reflect.Type, n int64) bool {
	v := reflect.Zero(t)
	if v.CanUint() {
		return n >= 0 && !v.OverflowUint(uint64(n))
	}
	return !v.CanInt() || !v.OverflowInt(n)
}

func around(numbers ...int64) (near []int64) {
	for _, n := range numbers {
		near = append(near, n)
		if n > math.MinInt64 && n < math.MaxInt64 {
			near = append(near, n+1, n-1)
		}
	}
	return near
}

func (v *vocabulary) integerVariants(t reflect.Type, text string, h *hints) []string {
	n, _ := strconv.ParseInt(text, 10, 64)
	numbers := slices.Concat([]int64{0, 1, -1, n + 1, n - 1, 2}, around(head(v.integers, 24)...), v.integers)
	for _, gap := range h.gaps {
		numbers = append(numbers, around(n+gap, n-gap)...)
	}
	for _, peer := range h.peers[t] {
		other, _ := strconv.ParseInt(peer.Text, 10, 64)
		numbers = append(numbers, around(other)...)
	}
	numbers = append(numbers, -n, 2*n, n/2, 3, 4, 5, 7, 10, -2, -7, 11, 16, 60, 99, 100, 101, 127, 128, 255, 256, 1000, 1024, 12345, 65536)
	switch {
	case t == durationType:
		numbers = append(numbers, 1e6, 1e9, 15e8, 60e9, 90e9, 3600e9, 25*3600e9, -1e9)
	case t.Kind() == reflect.Int32 || t.Kind() == reflect.Uint8:
		numbers = append(numbers, 'a', 'z', 'A', 'Z', '0', '9', ' ', '\t', '\n', '_', 'é', 'É', '٣', '世',
			0xa0, math.MaxInt32, math.MinInt32)
	case t.Kind() == reflect.Int64:
		numbers = append(numbers, 1<<31, -1<<31-1, 1<<32, 1<<53+1, math.MaxInt64, math.MinInt64)
	default:
		// An int counts or measures, so the ends of its range are no caller's.
		numbers = append(numbers, -128, math.MaxInt16, math.MinInt16, math.MaxUint16, 1<<31, -1<<31-1, 1<<32-1, 1<<32, 1<<53+1)
	}
	var texts []string
	for _, number := range numbers {
		if fits(t, number) {
			texts = append(texts, strconv.FormatInt(number, 10))
		}
	}
	if t.Kind() == reflect.Uint64 || t.Kind() == reflect.Uint {
		texts = append(texts, "9223372036854775808", "18446744073709551615")
	}
	return texts
}

func (v *vocabulary) floatVariants(t reflect.Type, text string, h *hints) []string {
	x, _ := strconv.ParseFloat(text, 64)
	numbers := []float64{0, 1, -1, 0.5, -0.5, 100, -x, x + 1, x - 1}
	for _, known := range head(v.floats, 16) {
		numbers = append(numbers, known, known+0.001, known-0.001, known+1, known-1)
	}
	for _, peer := range h.peers[t] {
		other, _ := strconv.ParseFloat(peer.Text, 64)
		numbers = append(numbers, other)
	}
	numbers = append(numbers, 0.1, 1.5, 2.5, -0.5, -2.5, 1.0/3, 2.675, 100, 1234567.891, 1e-7, 1e21, math.Inf(1), math.Inf(-1), math.NaN())
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = strconv.FormatFloat(number, 'g', -1, t.Bits())
	}
	return texts
}

func timeVariants(text string, h *hints) []string {
	t := parseTime(text)
	times := []time.Time{{}, epoch, epoch.Add(1), epoch.Add(-1), t.In(time.FixedZone("", -11*3600)), t.In(time.FixedZone("", 19800))}
	for _, peer := range h.peers[timeType] {
		other := parseTime(peer.Text)
		times = append(times, other, other.Add(1), other.Add(-1), other.In(time.FixedZone("", 3600)))
	}
	for _, d := range slices.Concat(around(h.gaps...), []int64{1, 5e8, 1e9, 60e9, 1800e9, 3600e9, 12 * 3600e9}) {
		times = append(times, t.Add(time.Duration(d)), t.Add(-time.Duration(d)))
	}
	for _, days := range []int{1, 2, 3, 4, 5, 6, 7, -1, 31, -31, 366} {
		times = append(times, t.AddDate(0, 0, days))
	}
	times = append(times, t.Truncate(24*time.Hour), time.Unix(0, 0).UTC(), time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC),
		time.Date(2023, 12, 31, 23, 59, 59, 0, time.UTC), time.Date(2024, 3, 9, 12, 0, 0, 0, zone("America/New_York", -5*3600)))
	texts := make([]string, len(times))
	for i, variant := range times {
		texts[i] = timeText(variant)
	}
	return texts
}

var awkwardTexts = []string{
	"a", " ", "0", "1", "-1", "é", "A", "a b", "a,b", "a=b", "a\nb", "true", "010", "0x1f", "+5", "1.5", "1e3", "1_000", "300", "70000",
	"2147483648", "9223372036854775808", "-", "--", ".", ",", "a,,b", "a=b=c", "a:b:c", "a.b.c", "a/b/c", "a/", "/a", "../a", "a_b-c",
	"%s %d", "100%", `"a"`, `a\b`, "<a&b>", "it's", "世界", "İß", "ſK", "😀", "\u00a0a", "٣", "a\u2003b", "e\u0301", "\v\f",
	"azAZ09", "@[`{/:", "\t", "\n", "a\r\nb\r\n", "a  b", "\x00", "\xff",
	"1s", "2024-03-06", "127.0.0.1", "::1", "[]", "{}", "null",
}

// lengths are those at which a text or a collection may be treated differently.
func (v *vocabulary) lengths(length int, h *hints) (lengths []int) {
	numbers := around(head(v.integers, 10)...)
	for _, gap := range h.gaps {
		numbers = append(numbers, around(int64(length)+gap, int64(length)-gap)...)
	}
	for _, n := range numbers {
		if n > 0 && n <= maxLength {
			lengths = addOnce(lengths, int(n))
		}
	}
	return lengths
}

func (v *vocabulary) textVariants(s string, h *hints) []string {
	texts := slices.Concat([]string{""}, head(v.strings, 6), []string{s + "é", " " + s + " ", strings.ToUpper(s), s + s})
	for _, peer := range h.peers[stringType] {
		texts = append(texts, peer.Text)
	}
	texts = append(texts, v.strings...)
	texts = append(texts, strings.ToLower(s), "É"+s, s+"\n", s+"\r\n", s+" ", " "+s, "\t"+s, s+"x", "x"+s, s+"%",
		s[:len(s)/2], s[len(s)/2:],
		strings.ReplaceAll(s, "\n", "\r\n"), strings.ReplaceAll(s, "\n", "\n\n"), strings.TrimSpace(s), "\ufeff"+s,
		strings.ReplaceAll(s, " ", "  "), strings.ReplaceAll(s, " ", "\t"))
	if s != "" {
		texts = append(texts, s[:1], s[1:], s[:len(s)-1], s[:1]+s, s+s[len(s)-1:], strings.ToUpper(s[:1])+s[1:])
	}
	// Marks such as "--" or "#" often say what a word is.
	if marks := s[:len(s)-len(strings.TrimLeftFunc(s, unicode.IsPunct))]; marks != "" {
		for _, word := range head(v.strings, 30) {
			texts = append(texts, marks+word)
		}
	}
	texts = append(texts, awkwardTexts...)
	for _, word := range head(v.strings, 10) {
		texts = append(texts, word+s, s+word, word+word+s, s+word+word, s+word+s+word+"x",
			strings.ToUpper(word), strings.TrimSpace(word)+"x",
			word[:len(word)/2]+s, strings.Replace(s, word, "", 1), strings.Replace(s, word, word+word, 1))
	}
	for _, peer := range head(h.peers[stringType], 4) {
		texts = append(texts, peer.Text+"x", strings.ToUpper(peer.Text), peer.Text[:len(peer.Text)/2], s+peer.Text, peer.Text+s)
	}
	for _, n := range around(head(v.integers, 6)...) {
		texts = append(texts, strconv.FormatInt(n, 10))
	}
	for _, n := range append(v.lengths(len(s), h), 300) {
		texts = append(texts, (s + strings.Repeat("a", n))[:n], strings.Repeat("é", n))
	}
	return texts
}

// randomNumber is of any size up to 16 bits, with a fraction if its type has them.
func randomNumber(t reflect.Type, r *random) *node {
	n := int64(r.below(4 << r.below(15)))
	if r.below(6) == 0 {
		n = -n
	}
	switch {
	case t == durationType:
		n *= pick(r, []int64{1e6, 1e9})
	case t.Kind() > reflect.Uintptr:
		return textNode(strconv.FormatFloat(float64(n)/pick(r, []float64{1, 8, 100}), 'g', -1, 64))
	case !fits(t, n):
		n &= math.MaxInt8
	}
	return textNode(strconv.FormatInt(n, 10))
}

// splice changes a text at a random place, where the table only changes its ends.
func (v *vocabulary) splice(s string, r *random) string {
	piece := v.word(r)
	if r.below(3) == 0 {
		piece = pick(r, awkwardTexts)
	}
	isBreak := func(c rune) bool { return c < '0' || strings.ContainsRune(":;=", c) }
	runes := []rune(s)
	from := r.below(len(runes) + 1)
	to := from
	switch r.below(5) {
	case 0:
		return s + piece
	case 1:
		to, piece = min(len(runes), from+1+r.below(3)), ""
	case 2, 3:
		for from > 0 && !isBreak(runes[from-1]) {
			from--
		}
		for to < len(runes) && !isBreak(runes[to]) {
			to++
		}
	}
	return string(runes[:from]) + piece + string(runes[to:])
}
