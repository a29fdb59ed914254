package python

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/proof/compare"
	"github.com/pawl/pawl/internal/textdiff"
)

// sameHashes gives sets of strings one order on both sides.
const sameHashes = "PYTHONHASHSEED=0"

// bootMark stands, in a rewritten file, for the path of boot.py.
const bootMark = "'@PAWL_BOOT@'"

func (p *probe) run(ctx context.Context, pass *compare.Pass) error {
	if err := p.install(pass.Checkout); err != nil {
		return err
	}
	explores := pass.Side == textdiff.Old && pass.Only == nil
	if explores && p.hasTests && len(p.Files) > 0 {
		if err := p.capture(ctx, pass); err != nil {
			return err
		}
	}
	err := p.write(pass, func(file probedFile) string { return file.Sources[pass.Side] })
	if err == nil {
		err = p.drive(ctx, pass.Checkout, [...]string{textdiff.Old: "old", textdiff.New: "new"}[pass.Side], pass.Env()...)
	}
	if explores {
		err = errors.Join(err, p.keep(pass.Checkout, "*.calls", "*.inputs"))
	}
	return err
}

// capture runs the tests for the calls that they make. How they end does not matter.
func (p *probe) capture(ctx context.Context, pass *compare.Pass) error {
	if err := p.write(pass, func(file probedFile) string { return file.Capturing }); err != nil {
		return err
	}
	if len(p.Large) > 0 {
		if err := p.drive(ctx, pass.Checkout, "trim"); err != nil {
			return err
		}
	}
	// The plan knows the new tree's tests, and a runner stops at a file that is not there.
	var tests []string
	for _, name := range p.Tests {
		if pass.Checkout.Files.Mode(name) != 0 {
			tests = append(tests, name)
		}
	}
	if _, err := pass.RunTests(ctx, tests, sameHashes); err != nil {
		return err
	}
	// What the tests wrote would be in one tree alone.
	return pass.Checkout.Restore(ctx)
}

func (p *probe) write(pass *compare.Pass, version func(probedFile) string) (err error) {
	boot := strconv.Quote(filepath.Join(home(pass.Checkout), "boot.py"))
	for _, file := range p.Files {
		err = errors.Join(err, pass.Write(file.Path, []byte(strings.Replace(version(file), bootMark, boot, 1))))
	}
	return err
}

func lastLine(output string) string {
	output = strings.TrimSpace(output)
	return output[strings.LastIndexByte(output, '\n')+1:]
}
