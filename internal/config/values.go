package config

import (
	"fmt"
	"strconv"
	"time"
)

// A Position is where an entry stands in its file. DecodeYAML fills any field named Source with it.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.File == "" {
		return FileName
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// A List is a list of strings that may be written as a single one.
type List []string

// A Duration is written with a unit, such as 90s or 10m, or as a number of seconds.
type Duration time.Duration

// Or returns the duration, or fallback if none was set.
func (d Duration) Or(fallback time.Duration) time.Duration {
	if d == 0 {
		return fallback
	}
	return time.Duration(d)
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(written []byte) error {
	withUnit := string(written)
	if _, err := strconv.ParseFloat(withUnit, 64); err == nil {
		withUnit += "s"
	}
	parsed, err := time.ParseDuration(withUnit)
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a duration such as 90s or 10m", written)
	}
	*d = Duration(parsed)
	return nil
}
