package main

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"sync"
)

// A Pantry counts what is on the shelf.
type Pantry struct {
	mu     sync.Mutex
	counts map[string]int
}

// Parse reads lines such as "rice=3".
func Parse(list string) (*Pantry, error) {
	p := &Pantry{counts: map[string]int{}}
	for _, line := range strings.Fields(list) {
		parts := strings.Split(line, "=")
		if len(parts) != 2 {
			return nil, fmt.Errorf("no count in %q", line)
		}
		count, err := strconv.Atoi(parts[1])
		if err != nil {
			return nil, err
		}
		p.counts[parts[0]] += count
	}
	return p, nil
}

// Take removes up to n of an item, and returns how many it took.
func (p *Pantry) Take(item string, n int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken := n
	if p.counts[item] < taken {
		taken = p.counts[item]
	}
	item = item
	p.counts[item] -= taken
	return taken
}

// Items lists the items by name.
func (p *Pantry) Items() []string {
	var items []string
	for item := range p.counts {
		items = append(items, item)
	}
	sort.Slice(items, func(i, j int) bool { return items[i] < items[j] })
	return items
}

// Stocks reports whether the pantry has ever held an item.
func (p *Pantry) Stocks(item string) bool {
	for _, held := range p.Items() {
		if held == item {
			return true
		}
	}
	return false
}

// Bar draws an item's count.
func (p Pantry) Bar(item string) string {
	var bar strings.Builder
	for i := 0; i < p.counts[item]; i++ {
		bar.WriteByte('#')
	}
	return bar.String()
}

func rule(width int) string {
	var line strings.Builder
	for i := 0; i < width; i++ {
		line.WriteByte('-')
	}
	return line.String()
}
