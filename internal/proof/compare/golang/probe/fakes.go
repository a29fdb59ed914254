package probe

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// epoch is the time at which every call starts.
var epoch = time.Date(2024, time.March, 6, 9, 30, 15, 0, time.UTC)

// isChild is known before the project's packages load, since they may keep a function such as time.Now in a variable.
var isChild = os.Getenv(childVariable) != ""

var (
	slept time.Duration
	// environment is the value of every variable of the environment, or nil if none is set.
	environment *string
	asked       []string
)

// Swap returns the fake for a function of the standard library, except to the tests.
func Swap[F any](actual, fake F) F {
	if isChild {
		return fake
	}
	return actual
}

// Refuse ends a call before it does what the probe could not see, or must not try with invented values.
func Refuse(why string) {
	if driving {
		cannotSee(why)
		panic(halt("stops, as " + why))
	}
}

// Unknown marks an effect that is safe to have, but that the probe cannot see.
func Unknown(why string) {
	if driving {
		cannotSee(why)
	}
}

// Name passes on the name of a file that is about to be read. If the file is missing, nothing else shows which one was meant.
func Name(name string) string {
	if driving {
		withTrace(func(t *trace) { t.files = addOnce(t.files, withoutDigits(filepath.Clean(name))) })
	}
	return name
}

// Path passes on the name of a file that is about to be changed or walked, if it is in the call's own folder.
func Path(name string) string {
	if driving && name != "" {
		if full, err := filepath.Abs(name); err != nil || !strings.HasPrefix(full+"/", workFolder+"/") {
			Refuse("it works on files outside the folder that it is given")
		}
	}
	return Name(name)
}

// Now stands in for time.Now.
func Now() (now time.Time) {
	withTrace(func(*trace) { now = epoch.Add(slept).Local() })
	return now
}

// Since stands in for time.Since.
func Since(t time.Time) time.Duration { return Now().Sub(t) }

// Until stands in for time.Until.
func Until(t time.Time) time.Duration { return t.Sub(Now()) }

// Sleep stands in for time.Sleep.
func Sleep(d time.Duration) {
	if d > 0 {
		note("sleeps " + d.String())
		withTrace(func(*trace) { slept += d })
	}
}

// After stands in for time.After. The time passes once the call has had a chance to do something else.
func After(d time.Duration) <-chan time.Time {
	Unknown("it sets a timer")
	return time.After(min(d, time.Millisecond))
}

// Exit stands in for os.Exit.
func Exit(code int) {
	exit := fmt.Sprintf("exits with status %d", code)
	note(exit)
	panic(halt(exit))
}

// Fatal stands in for log.Fatal.
func Fatal(values ...any) { log.Print(values...); Exit(1) }

// Fatalf stands in for log.Fatalf.
func Fatalf(format string, values ...any) { log.Printf(format, values...); Exit(1) }

// Fatalln stands in for log.Fatalln.
func Fatalln(values ...any) { log.Println(values...); Exit(1) }

// LookupEnv stands in for os.LookupEnv.
func LookupEnv(name string) (string, bool) {
	if environment == nil {
		return "", false
	}
	withTrace(func(*trace) { asked = addOnce(asked, name) })
	return *environment, true
}

// Getenv stands in for os.Getenv.
func Getenv(name string) string {
	value, _ := LookupEnv(name)
	return value
}
