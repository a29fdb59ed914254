package proof

import (
	"context"

	"github.com/pawl/pawl/internal/proof/compare"
)

// A dossier is what compiling and comparing say of a claim. None of it depends on the checks or the tests.
type dossier struct {
	byChange [][]*piece
	exhibits []*exhibit
	compared *compare.Result
}

// A gathering is a dossier in the making.
type gathering struct {
	cancel  context.CancelFunc
	done    chan struct{}
	dossier *dossier
	err     error
}

func (t *trial) gather(ctx context.Context) (d *dossier, err error) {
	d = &dossier{byChange: shareOut(t.diff.Changes, t.claim.Patches)}
	t.gatherFacts(d.byChange)
	d.exhibits = t.exhibits(d.byChange)
	if err := t.compile(ctx, d.exhibits); err != nil {
		return nil, err
	}
	d.compared, err = t.compare(ctx, d.exhibits)
	return d, err
}

func (t *trial) GatherEarly(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	g := &gathering{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(g.done)
		g.dossier, g.err = t.gather(ctx)
	}()
	t.gathering = g
	return t.stopGathering
}

func (t *trial) stopGathering() {
	if g := t.gathering; g != nil {
		t.gathering = nil
		g.cancel()
		<-g.done
	}
}

// gathered returns the dossier that was begun early, or else makes one.
func (t *trial) gathered(ctx context.Context) (*dossier, error) {
	if g := t.gathering; g != nil {
		<-g.done
		return g.dossier, g.err
	}
	return t.gather(ctx)
}
