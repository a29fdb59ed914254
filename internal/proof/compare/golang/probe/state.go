package probe

import (
	"os"
	"path"
	"reflect"
	"regexp"
	"sync"
	"unsafe"
)

// A state is the package-level variables that a function can reach, as they were when the packages had loaded.
type state struct {
	names []string
	// shared are those that both sides have, and so are compared. The others are only put back.
	shared   []reflect.Value
	initial  *node
	closures map[unsafe.Pointer]bool

	undo    []func()
	visited map[address]bool
}

func newState(names []string) *state {
	s := &state{visited: map[address]bool{}, closures: map[unsafe.Pointer]bool{}}
	for _, name := range names {
		v, ok := variables[name]
		if !ok {
			continue
		}
		s.save(v)
		if !spec.OneSided[name] {
			s.names, s.shared = append(s.names, path.Base(name)), append(s.shared, v)
		}
	}
	e := observer()
	s.initial = e.input(s.shared...)
	for _, closure := range e.closures {
		s.closures[identity(closure)] = true
	}
	return s
}

// save remembers a variable and all that it leads to, in place, so that pointers keep their identity.
func (s *state) save(v reflect.Value) {
	saved := reflect.New(v.Type()).Elem()
	saved.Set(v)
	s.undo = append(s.undo, func() { v.Set(saved) })
	s.follow(v)
}

func (s *state) follow(v reflect.Value) {
	t := v.Type()
	if isBasic(t) || specials[t] != nil || v.IsZero() {
		return
	}
	switch t.Kind() {
	case reflect.Pointer:
		if s.firstVisit(v) {
			s.save(v.Elem())
		}
	case reflect.Interface:
		s.follow(addressable(v.Elem()))
	case reflect.Struct:
		if t == syncMapType {
			s.saveSyncMap(v.Addr().Interface().(*sync.Map))
			return
		}
		for i := range t.NumField() {
			s.follow(fieldOf(v, i))
		}
	case reflect.Slice, reflect.Array:
		if t.Kind() == reflect.Slice {
			if !s.firstVisit(v) {
				return
			}
			live, saved := v.Slice(0, v.Len()), reflect.AppendSlice(reflect.Zero(t), v)
			s.undo = append(s.undo, func() { reflect.Copy(live, saved) })
		}
		for i := range v.Len() {
			s.follow(v.Index(i))
		}
	case reflect.Map:
		if s.firstVisit(v) {
			s.saveMap(reflect.ValueOf(v.Interface()))
		}
	}
}

func (s *state) firstVisit(v reflect.Value) bool {
	at := address{v.UnsafePointer(), v.Type()}
	defer func() { s.visited[at] = true }()
	return !s.visited[at]
}

func (s *state) saveMap(live reflect.Value) {
	entries := sortedEntries(live)
	s.undo = append(s.undo, func() {
		live.Clear()
		for _, entry := range entries {
			live.SetMapIndex(entry.key, entry.value)
		}
	})
	for _, entry := range entries {
		s.follow(addressable(entry.value))
	}
}

func (s *state) saveSyncMap(live *sync.Map) {
	saved := map[any]any{}
	live.Range(func(key, value any) bool { saved[key] = value; return true })
	s.undo = append(s.undo, func() {
		*live = sync.Map{}
		for key, value := range saved {
			live.Store(key, value)
		}
	})
}

// changes tells how the shared variables differ from the start, and lists the functions that were stored in them.
func (s *state) changes() (text string, stored []reflect.Value) {
	e := observer()
	text = changes(s.names, s.initial, e.input(s.shared...))
	if e.left < 0 {
		cannotSee("it uses a package-level variable that is too large to compare")
	}
	for _, closure := range e.closures {
		if !s.closures[identity(closure)] {
			stored = append(stored, closure)
		}
	}
	return text, stored
}

func (s *state) restore() {
	for _, undo := range s.undo {
		undo()
	}
}

// A stream is the standard output or error of this process, which its parent has made a file.
type stream struct {
	name   string
	file   *os.File
	offset int64
}

var timestamp = regexp.MustCompile(`\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?`)

// news returns what was written since the last time. A logger's timestamps are left out, and those of the probe's clock kept.
func (s *stream) news(today string) string {
	end, err := s.file.Seek(0, 1)
	if err != nil {
		cannotSee("it closes " + s.name)
	}
	if end <= s.offset {
		return ""
	}
	text := make([]byte, end-s.offset)
	_, _ = s.file.ReadAt(text, s.offset)
	s.offset = end
	work += len(text) / 16
	return timestamp.ReplaceAllStringFunc(withoutAddress(string(text)), func(stamp string) string {
		if stamp[:4] == today[:4] && stamp[5:7] == today[5:7] {
			return "TIME"
		}
		return stamp
	})
}
