package proof

import (
	"maps"
	"slices"
	"sync"
)

// memory is what a prover has learnt about a project's tools, whatever the tree.
type memory struct {
	// flakyRules and flakyTests gave two answers for one tree.
	flakyRules, flakyTests names
	// lastCame are the new findings on unedited lines that the latest trial believed.
	lastCame names
	// brokenTests were shown to be broken by some patch.
	brokenTests names
	// failingTests fail on a base every time, so they judge nothing and what they run is no evidence.
	failingTests names
	// changedFiles are those that some tested patch has changed.
	changedFiles names
}

// names is a set that is safe for concurrent use.
type names struct {
	mu  sync.Mutex
	set map[string]bool
}

func (n *names) add(more ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.set == nil {
		n.set = map[string]bool{}
	}
	for _, name := range more {
		n.set[name] = true
	}
}

func (n *names) replace(all []string) {
	n.mu.Lock()
	n.set = nil
	n.mu.Unlock()
	n.add(all...)
}

func (n *names) has(name string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.set[name]
}

func (n *names) all() map[string]bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return maps.Clone(n.set)
}

func (n *names) sorted() []string { return slices.Sorted(maps.Keys(n.all())) }
