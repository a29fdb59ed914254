package probe

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"log/slog"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"
)

// A special is a type of the standard library that is told by a text, since its fields hold addresses or scratch space.
// The empty text is the zero value.
type special struct {
	read  func(v reflect.Value) string
	write func(v reflect.Value, text string)
	// form shows the text as Go.
	form    string
	samples []string
	// content says that the text is free, as a string is.
	content bool
}

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	specials     = map[reflect.Type]*special{}
)

func define[T any](s special, read func(*T) string, write func(*T, string)) {
	s.read = func(v reflect.Value) string { return read(v.Addr().Interface().(*T)) }
	s.write = func(v reflect.Value, text string) {
		if write != nil {
			write(v.Addr().Interface().(*T), text)
		}
	}
	specials[reflect.TypeFor[T]()] = &s
}

func init() {
	define(special{form: "at(%q)", samples: []string{timeText(epoch)}},
		func(t *time.Time) string { return timeText(*t) }, func(t *time.Time, text string) { *t = parseTime(text) })
	define(special{form: "zone(%q)", samples: []string{"UTC", "America/New_York"}},
		func(l **time.Location) string { return (*l).String() }, func(l **time.Location, text string) { *l = zone(text, 0) })
	define(special{form: "buffer(%q)", content: true}, (*bytes.Buffer).String, func(b *bytes.Buffer, text string) { b.WriteString(text) })
	define(special{form: "builder(%q)", content: true}, (*strings.Builder).String,
		func(b *strings.Builder, text string) { b.WriteString(text) })
	define(special{form: "regexp.MustCompile(%q)", samples: []string{"a+", `^(\w+)\s*(.*)$`, "(?:)"}},
		func(r **regexp.Regexp) string { return (*r).String() }, func(r **regexp.Regexp, text string) { *r = regexp.MustCompile(text) })
	define(special{form: "%s", samples: []string{"os.Stdout", "os.Stderr"}}, fileText, openFile)
	define(special{form: "%s"}, func(m *sync.Mutex) string { return lockText(m) }, nil)
	define(special{form: "%s"}, func(m *sync.RWMutex) string { return lockText(m) }, nil)
	// A logger that a test has silenced must be heard.
	define(special{form: "%s", samples: []string{"logger"}}, func(**log.Logger) string { return "logger" },
		func(l **log.Logger, _ string) { *l = log.New(os.Stderr, "", 0) })
	define(special{form: "%s", samples: []string{"logger"}}, func(**slog.Logger) string { return "logger" },
		func(l **slog.Logger, _ string) {
			*l = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
		})
	define(special{}, func(*sync.Pool) string { return "" }, nil)
	specials[reflect.TypeOf(timeType)] = &special{
		form:  "typeOf(%q)",
		read:  func(v reflect.Value) string { return typeName(v.Interface().(reflect.Type)) },
		write: func(v reflect.Value, text string) { v.Set(reflect.ValueOf(typeCalled(text))) },
	}
}

func lockText(lock interface {
	TryLock() bool
	Unlock()
},
) string {
	if capturing {
		return ""
	}
	if !lock.TryLock() {
		return "locked"
	}
	lock.Unlock()
	return ""
}

func fileText(f **os.File) string {
	switch *f {
	case os.Stdin:
		return "os.Stdin"
	case os.Stderr:
		return "os.Stderr"
	case os.Stdout:
		return "os.Stdout"
	}
	if capturing {
		return "os.Stdout"
	}
	offset, err := (*f).Seek(0, 1)
	return fmt.Sprintf("file(%q, offset %d, open %t)", (*f).Name(), offset, err == nil)
}

func openFile(f **os.File, text string) {
	*f = map[string]*os.File{"os.Stdin": os.Stdin, "os.Stdout": os.Stdout, "os.Stderr": os.Stderr}[text]
}

func timeText(t time.Time) string {
	// A test's time.Now() must be the same input in every run.
	if since := time.Since(t); capturing && since.Abs() < 400*24*time.Hour && t.Nanosecond()%1e6 != 0 {
		t = epoch.Add(-since.Round(10 * time.Minute))
	}
	return strings.TrimSuffix(t.Format(time.RFC3339Nano)+" "+cmp.Or(t.Location().String(), "fixed"), " UTC")
}

func parseTime(text string) time.Time {
	stamp, name, hasZone := strings.Cut(text, " ")
	t, err := time.Parse(time.RFC3339Nano, stamp)
	if err != nil || !hasZone {
		return t.UTC()
	}
	_, offset := t.Zone()
	return t.In(zone(name, offset))
}

var zones = map[string]*time.Location{}

func zone(name string, offset int) *time.Location {
	known, tried := zones[name]
	if !tried && name != "" {
		known, _ = time.LoadLocation(name)
		zones[name] = known
	}
	if known == nil {
		return time.FixedZone(name, offset)
	}
	return known
}
