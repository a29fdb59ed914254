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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}
