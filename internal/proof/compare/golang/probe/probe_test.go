package probe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"sync"
	"testing"
	"time"
)

type sampler struct {
	name   string
	count  int8
	Ratio  float64
	data   []byte
	when   time.Time
	lock   sync.Mutex
	next   *sampler
	byName map[string]*sampler
	extra  any
	out    io.Writer
	err    error
	Visit  func(string) error
	Pair   [2]uint
}

var samplerType = reflect.TypeFor[*sampler]()

func init() { spec.Module = samplerType.Elem().PkgPath() }

func encoded(values ...any) *node {
	var roots []reflect.Value
	for _, value := range values {
		roots = append(roots, reflect.ValueOf(value))
	}
	return observer().input(roots...)
}

func rebuilt(input *node) *sampler {
	return newBuilder(input.cells()).value(input.roots()[0], samplerType, "s").Interface().(*sampler)
}

func rich() *sampler {
	s := &sampler{name: "\xff", count: -3, data: []byte{}, when: epoch, extra: []any{1, "a"}, out: bytes.NewBufferString("x")}
	s.err, s.next = fmt.Errorf("read: %w", io.EOF), &sampler{next: s}
	s.byName = map[string]*sampler{"b": s.next, "a": s}
	return s
}

func TestACopyKeepsSharingAndCauses(t *testing.T) {
	original := rich()
	c := rebuilt(encoded(original))
	if c == original || c.next.next != c || c.byName["b"] != c.next || c.data == nil || !errors.Is(c.err, io.EOF) {
		t.Errorf("got %+v", c)
	}
	if got, want := encoded(c), encoded(original); got.hash() != want.hash() {
		t.Errorf("got %s, want %s", show(got), show(want))
	}
}

func TestValuesThatDifferAreShownApart(t *testing.T) {
	long := string(make([]byte, 2*maxText))
	locked := &sampler{}
	locked.lock.Lock()
	seen := map[string]any{}
	for _, value := range []any{
		[]int(nil), []int{}, []int{0}, map[int]int{}, 0.0, math.Copysign(0, -1), []any{1}, []any{int64(1)}, []any{"1"},
		long + "a", long + "b",
		[]error{io.EOF}, []error{errors.New("EOF")}, []error{fmt.Errorf("%w", io.EOF)},
		epoch, epoch.In(time.FixedZone("", 60)), &sampler{}, locked,
	} {
		text := show(encoded(value))
		if other, ok := seen[text]; ok {
			t.Errorf("%#v and %#v are both %s", other, value, text)
		}
		seen[text] = value
	}
}

func TestEveryVariantFitsItsSlot(t *testing.T) {
	input := encoded(rich())
	words.Fields = map[string]int{"name": 0, "next": 0}
	slots, peers := slotsOf(input, []root{{typ: samplerType, required: true}})
	distinct := map[uint64]bool{}
	for _, s := range slots {
		for _, variant := range words.variantsOf(s, &hints{peers: peers, gaps: []int64{1000}}) {
			distinct[encoded(rebuilt(input.with(s.path, variant))).hash()] = true
		}
	}
	if len(distinct) < 300 || input.hash() != encoded(rich()).hash() {
		t.Errorf("%d distinct variants of %s", len(distinct), show(input))
	}
}

func TestAShelfKeepsTheSameSeedsInAnyOrder(t *testing.T) {
	r := newRandom(1)
	forwards, backwards := shelf{}, shelf{}
	var seeds []*seed
	for range 200 {
		seeds = append(seeds, &seed{Sites: []int{r.below(9)}, Size: r.below(5), Hash: r.next()})
	}
	for i := range seeds {
		forwards.offer(seeds[i])
		backwards.offer(seeds[len(seeds)-1-i])
	}
	if !reflect.DeepEqual(forwards, backwards) || len(forwards) != 10 {
		t.Errorf("%v, and backwards %v", forwards, backwards)
	}
}

func TestAVariableIsWatchedAndPutBack(t *testing.T) {
	variable := rich()
	next := variable.next
	Variable("m/p.variable", &variable)
	s := newState([]string{"m/p.variable"})
	next.count = 7
	if text, _ := s.changes(); text != `p.variable.byName["b"].count = 7` {
		t.Errorf("got %q", text)
	}
	delete(variable.byName, "a")
	variable = nil
	s.restore()
	if text, _ := s.changes(); text != "" || variable.next != next {
		t.Errorf("left %q", text)
	}
}

func TestSharedMemoryIsFound(t *testing.T) {
	numbers := []int{1, 2, 3}
	var values []reflect.Value
	for _, value := range []any{numbers[:2], numbers[2:], []int{1, 2}, &sampler{extra: numbers[1:2]}} {
		values = append(values, reflect.ValueOf(value))
	}
	if got := sharing(values); !reflect.DeepEqual(got, [][2]int{{0, 3}}) {
		t.Errorf("got %v", got)
	}
}
