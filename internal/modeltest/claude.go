package modeltest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"sync"

	"github.com/tidwall/gjson"
)

var cacheMark = regexp.MustCompile(`"cache_control":\{[^}]*\},?`)

// LikeClaude holds a script to two rules of Anthropic's API. Each reply has reasoning, which is refused
// later unless all before it is unchanged. And a request reads from the cache only as far as it repeats
// an earlier one up to a cache mark.
func LikeClaude(script Script) Script {
	var mu sync.Mutex
	cached := map[string]bool{}
	return func(r Request) Reply {
		mu.Lock()
		defer mu.Unlock()
		body := gjson.ParseBytes(r.Body)
		blocks := body.Get("system").Array()
		for _, message := range body.Get("messages").Array() {
			blocks = append(blocks, message.Get("content").Array()...)
		}
		prefix, read := body.Get("tools").Raw, 0
		for i, block := range blocks {
			if block.Get("type").Str == "thinking" && block.Get("signature").Str != Signature(digest(prefix)) {
				return Reply{Status: http.StatusBadRequest, Text: fmt.Sprintf("block %d: Invalid `signature` in `thinking` block", i)}
			}
			prefix += cacheMark.ReplaceAllString(block.Raw, "")
			if cached[digest(prefix)] {
				read = len(prefix)
			} else if block.Get("cache_control").Exists() {
				cached[digest(prefix)] = true
			}
		}
		reply := script(r)
		reply.Reasoning, reply.Usage = digest(prefix), Usage{Input: len(prefix) / 4, Cached: read / 4, Output: 10}
		return reply
	}
}

func digest(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }
