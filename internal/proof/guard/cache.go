package guard

import (
	"hash/maphash"
	"regexp"
	"sync"

	"github.com/pawl/pawl/internal/source"
)

// maxCachedBytes bounds the source whose parse is kept. A parse takes some fifty times as much.
const maxCachedBytes = 512 << 10

type cacheKey struct {
	path string
	hash uint64
}

// parsed keeps base files, which thousands of patches in a run have in common.
var parsed = struct {
	sync.Mutex
	seed  maphash.Seed
	files map[cacheKey]*source.File
	bytes int
}{seed: maphash.MakeSeed(), files: map[cacheKey]*source.File{}}

func parseCached(path string, content []byte) *source.File {
	key := cacheKey{path, maphash.Bytes(parsed.seed, content)}
	parsed.Lock()
	f := parsed.files[key]
	parsed.Unlock()
	if f != nil {
		return f
	}
	f = source.Parse(path, content)
	parsed.Lock()
	defer parsed.Unlock()
	if parsed.bytes += len(content); parsed.bytes > maxCachedBytes {
		clear(parsed.files)
		parsed.bytes = len(content)
	}
	parsed.files[key] = f
	return f
}

// A pattern is a regular expression that costs nothing until it is used, to keep start-up quick.
type pattern func() *regexp.Regexp

func lazy(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func (p pattern) matches(text string) bool { return p != nil && p().MatchString(text) }

// byLanguage holds one pattern of statement shapes for each language.
type byLanguage map[source.Language]pattern

func (b byLanguage) matches(s *statement) bool {
	p := b[s.File.Language]
	return p != nil && p.matches(s.Shape())
}
