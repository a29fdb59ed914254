package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

// timeouts, in seconds, are generous: a hook that Claude Code times out lets the agent finish unjudged.
var timeouts = []struct {
	event   string
	seconds int
}{{promptEvent, 60}, {stopEvent, 1800}}

// ownCommand matches pawl's hook, however the user has since spelled its path or flags.
var ownCommand = regexp.MustCompile(`(^|[\s/\\'"])pawl(\.exe)?['"]?\s+(\S+\s+)*hook(\s|$)`)

// Install adds command to a Claude Code settings file as pawl's hook, unless one is there.
// Every other setting stays, in its order.
func Install(path, command string) (changed bool, err error) {
	return editSettings(path, func(settings string) (string, error) {
		for _, hook := range timeouts {
			if len(ownHooks(settings, hook.event, command)) > 0 {
				continue
			}
			quoted, _ := json.Marshal(command) // A string always encodes.
			group := fmt.Sprintf(`{"hooks":[{"type":"command","command":%s,"timeout":%d}]}`, quoted, hook.seconds)
			at, value := "hooks."+hook.event, "["+group+"]"
			if gjson.Get(settings, at).IsArray() {
				at, value = at+".-1", group
			}
			if settings, err = sjson.SetRaw(settings, at, value); err != nil {
				return "", err
			}
		}
		return settings, nil
	})
}

// Uninstall takes pawl's hook out of a settings file, with any list that this leaves empty.
func Uninstall(path, command string) (changed bool, err error) {
	return editSettings(path, func(settings string) (string, error) {
		for _, hook := range timeouts {
			for _, at := range slices.Backward(ownHooks(settings, hook.event, command)) {
				event := "hooks." + hook.event
				group := fmt.Sprintf("%s.%d", event, at.group)
				doomed := fmt.Sprintf("%s.hooks.%d", group, at.hook)
				for _, outer := range []struct{ count, path string }{{group + ".hooks.#", group}, {event + ".#", event}, {"hooks.@keys.#", "hooks"}} {
					if gjson.Get(settings, outer.count).Int() > 1 {
						break
					}
					doomed = outer.path
				}
				if settings, err = sjson.Delete(settings, doomed); err != nil {
					return "", err
				}
			}
		}
		return settings, nil
	})
}

type position struct{ group, hook int }

func ownHooks(settings, event, command string) (found []position) {
	for i, group := range gjson.Get(settings, "hooks."+event).Array() {
		for j, hook := range group.Get("hooks").Array() {
			if written := hook.Get("command").Str; written == command || ownCommand.MatchString(written) {
				found = append(found, position{i, j})
			}
		}
	}
	return found
}

func editSettings(path string, edit func(settings string) (string, error)) (changed bool, err error) {
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, failure.Usage("read Claude Code's settings: %w", err)
	}
	before := strings.TrimSpace(text.Decode(saved))
	if before == "" {
		before = "{}"
	}
	if err := checkShape(before); err != nil {
		return false, failure.Usage("%s: %w", path, err).Try("mend the file, which pawl left as it is")
	}
	after, err := edit(before)
	if err != nil || after == before {
		return false, err
	}
	laidOut, err := layOutLike(saved, after)
	if err == nil {
		err = replaceFile(path, laidOut)
	}
	if err != nil {
		return false, failure.Usage("write Claude Code's settings: %w", err)
	}
	return true, nil
}

func checkShape(settings string) error {
	var anything json.RawMessage
	if err := json.Unmarshal([]byte(settings), &anything); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("line %d is not JSON: %w", 1+strings.Count(settings[:syntax.Offset], "\n"), err)
		}
		return err
	}
	if hooks := gjson.Get(settings, "hooks"); !gjson.Parse(settings).IsObject() || hooks.Type != gjson.Null && !hooks.IsObject() {
		return errors.New(`the settings, and "hooks" in them, must be objects`)
	}
	for _, hook := range timeouts {
		if groups := gjson.Get(settings, "hooks."+hook.event); groups.Type != gjson.Null && !groups.IsArray() {
			return fmt.Errorf("hooks.%s must be a list", hook.event)
		}
	}
	return nil
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)"`)

// layOutLike gives JSON the indent and line ends of the file that it replaces.
func layOutLike(saved []byte, settings string) ([]byte, error) {
	indent := "  "
	if match := firstIndent.FindSubmatch(saved); match != nil {
		indent = string(match[1])
	}
	var out bytes.Buffer
	err := json.Indent(&out, []byte(settings), "", indent)
	out.WriteByte('\n')
	if bytes.Contains(saved, []byte("\r\n")) {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n")), err
	}
	return out.Bytes(), err
}

// replaceFile writes a file whole or not at all. It keeps the mode, and a symlink stays one.
func replaceFile(path string, content []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return disk.WriteFile(path, content, mode)
}
