// Package pawl is the pawl program as a library, so that it can be built with a provider of your own:
// register the provider with package provider, then call Main.
package pawl

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/pawl/pawl/internal/cli"
	"github.com/pawl/pawl/internal/failure"

	// Only this package imports these, so that the rest builds and tests quickly.
	_ "github.com/pawl/pawl/internal/providers/agentcli"
	_ "github.com/pawl/pawl/internal/providers/anthropic"
	_ "github.com/pawl/pawl/internal/providers/bedrock"
	_ "github.com/pawl/pawl/internal/providers/gemini"
	_ "github.com/pawl/pawl/internal/providers/openai"
	_ "github.com/pawl/pawl/internal/providers/vertex"
)

const gcPercent = 50

// Main runs pawl with the process's arguments, and exits.
func Main() {
	if os.Getenv("GOGC") == "" {
		// pawl mostly waits for other programs, so it can spare time to stay small.
		debug.SetGCPercent(gcPercent)
	}
	os.Exit(cli.Run(interruptible(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// interruptible returns a context that the first signal ends, so that work can stop in order. A Ctrl-C after
// that ends pawl at once, whatever it is doing. Runs survive that as they do a kill, and children die with pawl.
func interruptible() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		cancel()
		for next := range signals {
			if next == os.Interrupt {
				os.Exit(failure.ExitInterrupted)
			}
		}
	}()
	return ctx
}
