package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

// ServerPackage is the release of Playwright MCP that pawl is tested with.
const ServerPackage = "@playwright/mcp@0.0.86"

// The oldest Node that any Playwright MCP runs on, and the oldest that ServerPackage does.
const (
	minNode       = 18
	minPinnedNode = 20
)

// Programs are what a browser session is made of.
type Programs struct {
	Browser string
	// Server is the command line of Playwright MCP.
	Server []string
}

// FindPrograms checks Node, and finds the browser and the server. Its errors say how to mend them.
func FindPrograms(ctx context.Context) (Programs, error) {
	server, err := findServer(ctx)
	if err != nil {
		return Programs{}, err
	}
	program, err := findBrowser()
	return Programs{Browser: program, Server: server}, err
}

func findServer(ctx context.Context) ([]string, error) {
	named := os.Getenv("PAWL_PLAYWRIGHT_MCP")
	oldest := minPinnedNode
	if named != "" {
		oldest = minNode
	}
	if err := checkNode(ctx, oldest); err != nil {
		return nil, err
	}
	if named != "" {
		program, err := lookPath(named)
		if err != nil {
			return nil, failure.Unreachable("PAWL_PLAYWRIGHT_MCP: %w", err).Try("mend it, or unset it to run %s through npx", ServerPackage)
		}
		return []string{program}, nil
	}
	npx, err := lookPath("npx")
	if err != nil {
		return nil, failure.Unreachable("npx was not found").Try("install npm, or set PAWL_PLAYWRIGHT_MCP to the playwright-mcp program")
	}
	return []string{npx, "--yes", "--prefer-offline", ServerPackage}, nil
}

func checkNode(ctx context.Context, oldest int) error {
	hint := fmt.Sprintf("install Node %d or later from https://nodejs.org (no Playwright MCP runs below Node %d, and the pinned one needs %[1]d)", minPinnedNode, minNode)
	result, err := proc.Run(ctx, proc.Command{Args: []string{"node", "--version"}, Timeout: 20 * time.Second, MaxOutput: 1 << 16})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return failure.Unreachable("Node.js was not found").Try("%s", hint)
	}
	var major int
	version := text.Clip(text.Line(result.Output()), 80)
	if _, err := fmt.Sscanf(strings.TrimSpace(string(result.Stdout)), "v%d.", &major); err != nil {
		return failure.Unreachable("node --version answered %q", version).Try("%s", hint)
	}
	if major < oldest {
		return failure.Unreachable("Node %s is too old", version).Try("%s", hint)
	}
	return nil
}

func findBrowser() (string, error) {
	if named := os.Getenv("PAWL_BROWSER"); named != "" {
		program, err := lookPath(named)
		if err != nil {
			return "", failure.Unreachable("no browser at PAWL_BROWSER: %w", err).Try("set it to Chrome or Chromium, or unset it")
		}
		return program, nil
	}
	for _, candidate := range browserCandidates() {
		if program, err := lookPath(candidate); err == nil {
			return program, nil
		}
	}
	return "", failure.Unreachable("no browser was found").Try("install Chrome or Chromium, or set PAWL_BROWSER to its program")
}

func browserCandidates() []string {
	candidates := []string{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome"}
	switch runtime.GOOS {
	case "darwin":
		for _, name := range []string{"Google Chrome", "Chromium"} {
			app := filepath.Join("/Applications", name+".app", "Contents", "MacOS", name)
			candidates = append(candidates, app, filepath.Join(os.Getenv("HOME"), app))
		}
	case "windows":
		for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
			candidates = append(candidates, filepath.Join(os.Getenv(folder), "Google", "Chrome", "Application", "chrome.exe"))
		}
	}
	return candidates
}

// lookPath returns an absolute path, as the server runs in a folder of its own.
func lookPath(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// HasDisplay reports whether a browser could open a window.
func HasDisplay() bool {
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
}
