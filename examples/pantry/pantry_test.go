package main

import (
	"slices"
	"testing"
)

func TestTake(t *testing.T) {
	p, err := Parse("rice=3 beans=1")
	if err != nil {
		t.Fatal(err)
	}
	if got := p.Take("rice", 5); got != 3 {
		t.Errorf("took %d, want 3", got)
	}
	if got := p.Bar("beans"); got != "#" {
		t.Errorf("bar is %q", got)
	}
}

func TestItems(t *testing.T) {
	p, _ := Parse("rice=3 beans=1")
	if got := p.Items(); !slices.Equal(got, []string{"beans", "rice"}) {
		t.Errorf("items are %q", got)
	}
	if !p.Stocks("rice") || p.Stocks("tea") {
		t.Error("the pantry should stock rice and no tea")
	}
}

func TestParseRefusesAnItemWithNoCount(t *testing.T) {
	if _, err := Parse("rice"); err == nil {
		t.Error("no error")
	}
}

func TestRule(t *testing.T) {
	if got := rule(3); got != "---" {
		t.Errorf("rule is %q", got)
	}
}
