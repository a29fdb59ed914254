package proof

import (
	"bytes"
	"context"
	"encoding/gob"
	"os"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/check"
	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testrun"
)

// A Notebook keeps how one base stood from one command to the next.
//
// The tools may have changed meanwhile, so a note can only ask more of a patch than the base does today:
// none is kept of a base with a failing test, and its skipped tests run again. The patch itself is always
// measured whole, and the base again before it is held against a patch.
type Notebook struct {
	File string
	// Key stands for the base, and for the settings under which it is measured.
	Key string
}

const noteLife = 12 * time.Hour

type note struct {
	Key    string
	Taken  time.Time
	Checks *check.Report
	Tests  *testrun.Report
}

// ProveNoted is Prove with the base taken from a notebook where it can be.
func (p *Prover) ProveNoted(ctx context.Context, claim Claim, book Notebook) (*Proof, error) {
	if p.recall(ctx, claim.Base, book) {
		proof, err := p.Prove(ctx, claim)
		if err != nil || !slices.ContainsFunc(proof.Obligations, restsOnBase) {
			return proof, err
		}
		p.checkReports.drop(claim.Base)
		p.baseReports.drop(claim.Base)
	}
	proof, err := p.Prove(ctx, claim)
	if err == nil {
		p.takeNote(claim.Base, book)
	}
	return proof, err
}

// restsOnBase reports whether an obligation has a fault that another measure of the base could clear.
func restsOnBase(o Obligation) bool {
	return len(o.Faults) > 0 && slices.Contains([]string{NoSuppression, Analysed, FindingGone, NothingNew, Tests}, o.Name)
}

func (p *Prover) recall(ctx context.Context, base git.Tree, book Notebook) bool {
	var n note
	content, err := os.ReadFile(book.File)
	if err != nil || gob.NewDecoder(bytes.NewReader(content)).Decode(&n) != nil || n.Key != book.Key || time.Since(n.Taken).Abs() > noteLife {
		return false
	}
	if _, measured := p.baseReports.get(base); measured || n.Checks == nil || n.Tests == nil {
		return false
	}
	if skipped := namesWith(n.Tests, testrun.Skipped); len(skipped) > 0 {
		again, err := p.rerunner(ctx)(base, skipped)
		if err != nil || slices.ContainsFunc(skipped, func(name string) bool { return again.Tests[name] != testrun.Skipped }) {
			return false
		}
	}
	p.checkReports.put(base, n.Checks)
	p.baseReports.put(base, n.Tests)
	return true
}

func (p *Prover) takeNote(base git.Tree, book Notebook) {
	checks, checked := p.checkReports.get(base)
	tests, tested := p.baseReports.get(base)
	if !checked || !tested || len(tests.Broken) > 0 || len(namesWith(tests, testrun.Failed)) > 0 || len(p.flakyTests.sorted()) > 0 {
		return
	}
	var content bytes.Buffer
	if gob.NewEncoder(&content).Encode(note{book.Key, time.Now(), checks, &testrun.Report{Tests: tests.Tests}}) == nil {
		_ = disk.WriteFile(book.File, content.Bytes(), 0o600) // Without it, the base is measured again.
	}
}
