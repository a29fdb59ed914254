package answer

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	reviewOpening = "@@@REVIEW_META"
	reviewClosing = "@@@"
)

// SampleVerdict shows a reviewer the form of a verdict. It is not a verdict itself, so an echo passes nothing.
const SampleVerdict = reviewOpening + `
verdict: <PASS or FAIL>
issues_total: <number>
issues_critical: <number>
missing_inputs: <number>
` + reviewClosing

// A Verdict is the block that ends a review.
type Verdict struct {
	Pass           bool `json:"pass"`
	IssuesTotal    int  `json:"issues_total"`
	IssuesCritical int  `json:"issues_critical"`
	MissingInputs  int  `json:"missing_inputs"`
}

type verdictBlock struct {
	values         map[string]string
	closed, quoted bool
}

var sampleValues = verdictBlocks(SampleVerdict)[0].values

// Review returns a review's verdict: its last block, as a sample is echoed before the real one.
func Review(review string) (Verdict, error) {
	blocks := slices.DeleteFunc(verdictBlocks(review), func(b verdictBlock) bool { return maps.Equal(b.values, sampleValues) })
	if len(blocks) == 0 {
		return Verdict{}, fmt.Errorf("the review has no verdict: it must end with a filled-in %s block", reviewOpening)
	}
	last := blocks[len(blocks)-1]
	verdict, err := last.verdict()
	switch {
	case err != nil:
		return Verdict{}, err
	case verdict.Pass && verdict.IssuesCritical > 0:
		return Verdict{}, fmt.Errorf("the review says PASS but counts critical issues (issues_critical: %d)", verdict.IssuesCritical)
	case verdict.Pass && verdict.MissingInputs > 0:
		return Verdict{}, fmt.Errorf("the review says PASS but lacked something that it needed (missing_inputs: %d)", verdict.MissingInputs)
	case verdict.Pass && listsCritical.MatchString(review):
		return Verdict{}, fmt.Errorf("the review says PASS but lists a critical issue: %.120q",
			strings.TrimSpace(listsCritical.FindString(review)))
	case verdict.Pass && last.quoted && slices.ContainsFunc(blocks, verdictBlock.failsOutright):
		return Verdict{}, errors.New("the review says FAIL and then quotes a PASS: it must end with one verdict")
	}
	return verdict, nil
}

// listsCritical matches an issue that is labelled Critical and names a line, as the prompt asks.
var listsCritical = regexp.MustCompile(`(?im)^[^\pL\n]*(?:[A-Z]+-\d+[^\pL\n]*)?(?:severity[^\pL\n]*)?` +
	`critical[*_]*\s*[-—:,|)\](].*\.\w+\W{1,3}(?:line )?\d+.*$`)

var wholeBlock = regexp.MustCompile(`(?ims)^[^\n\pL]*@@@REVIEW\\?_META.*?^[^\n\pL]*@@@[^\n\pL]*$`)

// Findings returns a review without its verdict blocks.
func Findings(review string) string {
	return strings.TrimSpace(wholeBlock.ReplaceAllString(review, ""))
}

func (b verdictBlock) failsOutright() bool {
	return !b.quoted && strings.EqualFold(b.values["verdict"], "FAIL")
}

// emphasis is the Markdown that chat windows put around a line or a value.
const emphasis = " \t\u00a0*`>"

var keyAndValue = regexp.MustCompile("^[-*`\\s]*([A-Za-z_]+)[*`\\s]*:(.*)$")

func verdictBlocks(review string) []verdictBlock {
	var blocks []verdictBlock
	fenced := false
	for line := range strings.SplitSeq(review, "\n") {
		if _, ok := parseFence(line); ok {
			fenced = !fenced
		}
		plain := strings.ReplaceAll(strings.Trim(line, emphasis), `\_`, "_")
		if strings.EqualFold(plain, reviewOpening) {
			blocks = append(blocks, verdictBlock{values: map[string]string{}, quoted: fenced || strings.HasPrefix(line, ">")})
		} else if len(blocks) > 0 {
			blocks[len(blocks)-1].read(plain)
		}
	}
	return blocks
}

func (b *verdictBlock) read(line string) {
	b.closed = b.closed || line == reviewClosing
	match := keyAndValue.FindStringSubmatch(line)
	if b.closed || match == nil {
		return
	}
	key, value := strings.ToLower(match[1]), strings.Trim(match[2], emphasis+`"'`)
	if earlier, ok := b.values[key]; ok && !strings.EqualFold(earlier, value) {
		value = earlier + " and " + value
	}
	b.values[key] = value
}

func (b verdictBlock) verdict() (Verdict, error) {
	if !b.closed {
		return Verdict{}, fmt.Errorf("the review's %s block is not closed by a line %s", reviewOpening, reviewClosing)
	}
	word := b.values["verdict"]
	verdict := Verdict{Pass: strings.EqualFold(word, "PASS")}
	if !verdict.Pass && !strings.EqualFold(word, "FAIL") {
		return Verdict{}, fmt.Errorf("the review's verdict must be PASS or FAIL, not %q", word)
	}
	var errs [3]error
	verdict.IssuesTotal, errs[0] = b.count("issues_total")
	verdict.IssuesCritical, errs[1] = b.count("issues_critical")
	verdict.MissingInputs, errs[2] = b.count("missing_inputs")
	return verdict, errors.Join(errs[:]...)
}

func (b verdictBlock) count(key string) (int, error) {
	written, ok := b.values[key]
	if !ok {
		return 0, fmt.Errorf("the review's verdict lacks %s", key)
	}
	n, err := strconv.Atoi(written)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("the review's %s must be a whole number, 0 or more, not %q", key, written)
	}
	return n, nil
}
