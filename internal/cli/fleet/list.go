package fleet

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

// An Entry is one repository of a campaign.
type Entry struct {
	// URL is as the list has it, less any password.
	URL string `json:"url"`
	// Base is the branch to fix; the default is the repository's own.
	Base string `json:"base,omitempty"`
	// Path is where a relative URL leads.
	Path string `json:"path,omitempty"`
	// Shared says that the list has other branches of the same repository.
	Shared bool `json:"shared,omitempty"`
}

var (
	commandTransport = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9+.-]*::`)
	schemePattern    = regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9+.-]*)://`)
	loginPattern     = regexp.MustCompile(`^([^/]*://)?([^/:]*)(:[^/]*)?@`)
	trailingComment  = regexp.MustCompile(`(^|\s)#.*`)
	schemes          = []string{"file", "git", "http", "https", "ssh"}
)

// ParseList reads git URLs, one a line, each with an optional branch. A relative path is looked for
// in each of dirs. Stripped lists the lines whose URL lost a password.
func ParseList(name string, content []byte, dirs ...string) (entries []Entry, stripped []int, err error) {
	seen, branches := map[Entry]bool{}, map[string]int{}
	for i, line := range strings.Split(text.Decode(content), "\n") {
		line = strings.TrimSpace(trailingComment.ReplaceAllString(line, ""))
		if line == "" {
			continue
		}
		entry, problem := parseLine(line, dirs)
		if problem != "" {
			return nil, nil, failure.Usage("%s:%d: %s", name, i+1, problem).Try("write a git URL, and after a space an optional branch")
		}
		if bare := withoutPassword(entry.URL); bare != entry.URL {
			entry.URL, stripped = bare, append(stripped, i+1)
		}
		if key := (Entry{URL: entry.identity(), Base: entry.Base}); !seen[key] {
			seen[key], entries = true, append(entries, entry)
			branches[key.URL]++
		}
	}
	if len(entries) == 0 {
		return nil, nil, failure.Usage("%s names no repository", name).Try("write one git URL a line")
	}
	for i := range entries {
		entries[i].Shared = branches[entries[i].identity()] > 1
	}
	return entries, stripped, nil
}

func (e Entry) source() string {
	if e.Path != "" {
		return e.Path
	}
	return e.URL
}

func (e Entry) identity() string { return strings.TrimRight(e.source(), "/") }

// parseLine never quotes the line in a problem, since it may hold a password.
func parseLine(line string, dirs []string) (entry Entry, problem string) {
	fields := strings.Fields(line)
	entry.URL = line
	// A folder's name may have spaces.
	if last := fields[len(fields)-1]; len(fields) > 1 && locate(line, dirs) == "" {
		entry.URL, entry.Base = strings.TrimSpace(strings.TrimSuffix(line, last)), last
	}
	local := locate(entry.URL, dirs)
	scheme := schemePattern.FindStringSubmatch(entry.URL)
	switch {
	case strings.HasPrefix(entry.URL, "-"), strings.HasPrefix(entry.Base, "-"):
		return entry, "git would take a URL or branch that begins with - for an option"
	case commandTransport.MatchString(entry.URL), scheme != nil && !slices.Contains(schemes, scheme[1]):
		return entry, "this transport would run a command; pawl takes " + strings.Join(schemes, ", ") + " and paths"
	case strings.ContainsFunc(entry.URL+entry.Base, unicode.IsControl):
		return entry, "the line has a control character"
	case len(fields) > 2 && local == "":
		return entry, "the line has more than a URL and a branch"
	case scheme != nil:
		if parsed, err := url.Parse(entry.URL); err != nil || strings.HasPrefix(parsed.Host, "-") {
			return entry, "the URL cannot be read"
		}
	case local != entry.URL:
		entry.Path = local
	}
	return entry, ""
}

// locate returns the absolute name of a folder that exists, or "".
func locate(path string, dirs []string) string {
	for _, dir := range dirs {
		absolute := path
		if !filepath.IsAbs(path) {
			absolute = filepath.Join(dir, path)
		}
		if _, err := os.Stat(absolute); err == nil {
			return absolute
		}
	}
	return ""
}

// withoutPassword keeps the user's name only for SSH: over HTTP it is often a token itself.
func withoutPassword(address string) string {
	login := loginPattern.FindStringSubmatch(address)
	if login == nil || login[1] == "" && !strings.Contains(address[len(login[0]):], ":") {
		return address
	}
	rest := address[len(login[0]):]
	if strings.HasPrefix(login[1], "http") {
		return login[1] + rest
	}
	return login[1] + login[2] + "@" + rest
}
