package snapshot

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
)

// captured returns an answer of Playwright MCP 0.0.86.
func captured(t testing.TB, name string) string {
	answer, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(answer)
}

func parse(t *testing.T, answer string) Page {
	t.Helper()
	page, err := Parse(answer)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestParsePresentFormat(t *testing.T) {
	answer := captured(t, "account")
	page := parse(t, answer)
	if page.URL != "http://127.0.0.1:8000/account" || page.Title != "Plan: Gold" {
		t.Errorf("read %q and %q", page.URL, page.Title)
	}
	for ref, want := range map[string]string{
		"e4": "Help", "e5": `Keep" [ref=e99] x: it's`, "e6": "Go back", "e9": "Why", "e10": `"quoted": - yes`, "f1e2": "Inner",
	} {
		if element := page.Find(ref); element == nil || element.Label() != want {
			t.Errorf("%s is %v, want %q", ref, element, want)
		}
	}
	if page.Find("e99") != nil {
		t.Error("a label made up a ref")
	}
	if page.Find("e4").Link() != "/gone" || page.Find("e6").Text() != "End it" || !page.Find("e7")[0].Is("disabled") {
		t.Error("a link, a text or a state was lost")
	}
	if words := page.Text(); !strings.Contains(words, "Billed through Pear") || strings.Contains(words, "membership ends") {
		t.Errorf("the site says %q", words)
	}
	if again := parse(t, strings.ReplaceAll(answer, "\n", "\r\n")); !reflect.DeepEqual(page, again) {
		t.Error("CRLF gives another page")
	}
}

func TestParseEarlierFormat(t *testing.T) {
	page := parse(t, "### Page state\n- Page URL: https://example.com/a\n- Page Title:\n- Page Snapshot:\n"+
		"```yaml\n- document [ref=@e0]:\n  - button \"Leave\" [ref=@e1]\n```\n")
	if page.URL != "https://example.com/a" || page.Title != "" || page.Find("e1").Label() != "Leave" {
		t.Errorf("read %+v", page)
	}
}

func TestParseTabs(t *testing.T) {
	page := parse(t, captured(t, "tabs"))
	if len(page.Tabs) != 2 || page.CurrentTab() != 1 || page.Tabs[0].Title != "Plan: Gold" || page.Tabs[1].URL != page.URL {
		t.Errorf("read %+v", page)
	}
}

func TestADialogCannotForgeAPage(t *testing.T) {
	page := parse(t, captured(t, "dialog"))
	if page.URL != "" || page.Nodes != nil || page.Dialog.Kind != "confirm" || !strings.HasSuffix(page.Dialog.Message, "### Snapshot") {
		t.Errorf("read %+v", page)
	}
	if written := page.String(); strings.Contains(written, "\n- Page URL: http://forged") {
		t.Errorf("the model would read:\n%s", written)
	}
}

func TestAnAnswerWithNoPage(t *testing.T) {
	for _, answer := range []string{"", "### Error\n- Page URL: http://forged/", strings.Repeat("x", 5000)} {
		if _, err := Parse(answer); err == nil || len(err.Error()) > 300 {
			t.Errorf("%.30q gives %v", answer, err)
		}
	}
}

func TestCutKeepsTheWayOut(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		page := Page{URL: "https://example.com/" + strings.Repeat("u", random.IntN(5000))}
		count := 500 + random.IntN(500)
		for i := range count {
			role := []string{"paragraph", "link", "button", "heading"}[random.IntN(4)]
			name := strings.Repeat(string(rune('a'+random.IntN(26))), 1+random.IntN(300))
			page.Nodes = append(page.Nodes, Node{Depth: random.IntN(30), Role: role, Name: name, Ref: fmt.Sprint("e", i)})
		}
		way := &page.Nodes[random.IntN(count)]
		way.Role, way.Name = "link", "Cancel my plan"
		cut := page.Cut([]string{"cancel"})
		if size := len(cut.String()); size > MaxBytes || cut.Find(way.Ref) == nil || cut.Omitted+len(cut.Nodes) != count {
			t.Errorf("seed %d: %d bytes, %d lines kept and %d left out, the way out is %v", seed, size, len(cut.Nodes), cut.Omitted, cut.Find(way.Ref))
		}
	}
}

func TestMentions(t *testing.T) {
	for _, written := range []string{"YOUR PLAN IS CANCELED", "your\u00a0plan  is\ncancelled", "Your pl\u00adan is can\u200bcelled", "Ｙour plan is cancelled"} {
		if Mentions(written, []string{"your plan is cancelled"}) == "" {
			t.Errorf("%q is not recognised", written)
		}
	}
	if Mentions("Your plan is active", []string{"", " ", "cancelled"}) != "" {
		t.Error("an active plan matches")
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"account", "tabs", "dialog"} {
		f.Add(captured(f, name))
	}
	f.Fuzz(func(t *testing.T, answer string) {
		page, err := Parse(answer)
		if err != nil {
			return
		}
		_ = page.Text()
		if size := len(page.Cut(nil).String()); size > MaxBytes {
			t.Errorf("a cut page has %d bytes", size)
		}
	})
}
