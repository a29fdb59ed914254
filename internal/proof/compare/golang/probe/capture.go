package probe

import (
	"cmp"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
)

const (
	// captureBudget is how many nodes are read for one function, and eagerBudget how many while no call has met a need.
	captureBudget, eagerBudget = 150_000, 1_500_000
	anySite                    = -1
	seedsPerSite, seedsAtLarge = 2, 12
)

// A seed is a call that a test made.
type seed struct {
	Input *node
	Types []string
	Sites []int
	Size  int
	Hash  uint64
}

// A shelf keeps, of all the seeds that it is offered in any order, the smallest for each site and a sample by hash.
type shelf map[int][]*seed

func (s shelf) offer(candidate *seed) (kept bool) {
	for _, site := range append([]int{anySite}, candidate.Sites...) {
		seeds, room := s[site], seedsPerSite
		order := func(a, b *seed) int { return cmp.Or(a.Size-b.Size, cmp.Compare(a.Hash, b.Hash)) }
		if site == anySite {
			room, order = seedsAtLarge, func(a, b *seed) int { return cmp.Compare(a.Hash, b.Hash) }
		}
		if i, found := slices.BinarySearchFunc(seeds, candidate, order); !found && i < room {
			s[site], kept = head(slices.Insert(seeds, i, candidate), room), true
		}
	}
	return kept
}

type collector struct {
	*Function
	shelf shelf
	spent int
	out   *gob.Encoder
}

var (
	collecting sync.Mutex
	collectors = map[int]*collector{}
	// running are the captured calls that have not returned.
	running        []*seed
	capturingFiles bool
)

func startCapture() {
	loadSpec()
	for _, f := range spec.Functions {
		collectors[f.ID] = &collector{Function: f, shelf: shelf{}}
		if f.Donor != 0 {
			collectors[f.Donor] = &collector{Function: &Function{ID: f.Donor}, shelf: shelf{}}
		}
	}
	capturing = true
}

func (c *collector) wantsMore() bool {
	unmet := slices.ContainsFunc(c.Needs, func(site int) bool { return c.shelf[site] == nil })
	return c.spent < captureBudget || unmet && c.spent < eagerBudget
}

// Capture copies the arguments of a call, which it is given by pointer, and returns what to defer.
func Capture(id int, pointers ...any) (done func()) {
	collecting.Lock()
	defer collecting.Unlock()
	done = func() {}
	c := collectors[id]
	if c == nil || !c.wantsMore() {
		return done
	}
	defer func() { _ = recover() }() // A value that cannot be read is only a seed less.
	s := &seed{}
	values := make([]reflect.Value, len(pointers))
	for i, pointer := range pointers {
		if s.Types = append(s.Types, ""); pointer != nil {
			values[i] = reflect.ValueOf(pointer).Elem()
			s.Types[i] = typeName(values[i].Type())
		}
	}
	e := &encoder{left: maxCaptured}
	capturingFiles = c.Files
	s.Input = e.input(values...)
	if c.spent += maxCaptured - e.left + 10; e.left < 0 {
		return done
	}
	s.Size, s.Hash = s.Input.size(), s.Input.hash()
	running = append(running, s)
	return func() { c.finish(s) }
}

func (c *collector) finish(s *seed) {
	collecting.Lock()
	defer collecting.Unlock()
	running = slices.DeleteFunc(running, func(other *seed) bool { return other == s })
	if !c.shelf.offer(s) {
		return
	}
	if c.out == nil {
		c.out = gob.NewEncoder(appendTo(fmt.Sprintf("go-%d-%d.seeds", c.ID, os.Getpid())))
	}
	_ = c.out.Encode(s)
}

func creditCaptures(site int) {
	collecting.Lock()
	defer collecting.Unlock()
	for _, s := range running[max(len(running)-8, 0):] {
		s.Sites = addOnce(s.Sites, site)
	}
}

// readAll decodes a file as far as it is whole.
func readAll[T any](name string) (items []*T) {
	f, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	for decoder := gob.NewDecoder(f); ; {
		item := new(T)
		if decoder.Decode(item) != nil {
			return items
		}
		items = append(items, item)
	}
}

// loadSeeds returns the seeds of a function, the smallest first.
func loadSeeds(id int) (seeds []*seed) {
	kept := shelf{}
	names, _ := filepath.Glob(inFolder(fmt.Sprintf("go-%d-*.seeds", id)))
	for _, name := range names {
		for _, s := range readAll[seed](name) {
			kept.offer(s)
		}
	}
	for _, some := range kept {
		seeds = append(seeds, some...)
	}
	slices.SortFunc(seeds, func(a, b *seed) int { return cmp.Or(a.Size-b.Size, cmp.Compare(a.Hash, b.Hash)) })
	return slices.CompactFunc(seeds, func(a, b *seed) bool { return a.Hash == b.Hash })
}
