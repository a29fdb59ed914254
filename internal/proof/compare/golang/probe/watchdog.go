package probe

import (
	"regexp"
	"runtime"
	"runtime/metrics"
	"strconv"
	"time"
)

// large is a number that code can afford to allocate by. Huge ones are tried only where it does not.
const large = 1 << 22

var stacks = make([]byte, 256<<10)

var busy = regexp.MustCompile(`(?m)^goroutine \d+ \[(runnable|syscall|sleep|IO wait|GC |preempted)`)

// await reports false if the call and all other goroutines wait for each other. That does not depend on the load.
func await(done <-chan struct{}) bool {
	ticker := time.NewTicker(5 * time.Millisecond)
	defer ticker.Stop()
	for idle := 0; idle < 2; {
		select {
		case <-done:
			return true
		case <-ticker.C:
		}
		ticker.Reset(20 * time.Millisecond)
		if n := runtime.Stack(stacks, true); busy.Match(stacks[:n]) {
			idle = 0
		} else {
			idle++
		}
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// tooHungry reports an input with a huge number, if a merely large one makes the function allocate or loop by it.
func (d *driver) tooHungry(instance int, input *node) bool {
	if !input.some(isHuge) {
		return false
	}
	if d.hungry >= 3 {
		return true
	}
	c := d.subjects[instance].prepare(tamed(input))
	if c == nil {
		return false
	}
	before := allocated()
	quiet := *d
	quiet.blind = "not logged"
	if quiet.execute(c); allocated()-before < large && !c.spent {
		return false
	}
	d.hungry++
	return true
}

func isHuge(n *node) bool {
	if n.Kind != scalar || len(n.Text) < 7 || len(n.Text) > 20 || n.Text[len(n.Text)-6:] == "000000" {
		return false
	}
	x, err := strconv.ParseFloat(n.Text, 64)
	return err == nil && x > large
}

func tamed(n *node) *node {
	c := *n
	if isHuge(n) {
		c.Text = strconv.Itoa(large)
	}
	c.Kids = make([]*node, len(n.Kids))
	for i, kid := range n.Kids {
		c.Kids[i] = tamed(kid)
	}
	return &c
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
