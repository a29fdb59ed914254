//go:build !linux

package main

import (
	"errors"
	"time"
)

func adoptOrphans() error { return errors.New("the benchmark needs Linux") }

func reapOrphans() time.Duration { return 0 }
