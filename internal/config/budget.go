package config

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// A Budget is in US dollars. Zero is the default one, and NoBudget is no cap.
type Budget float64

// NoBudget is what "none" stands for.
const NoBudget = -1

// UnmarshalText reads an amount, or none.
func (b *Budget) UnmarshalText(written []byte) error {
	word := strings.TrimSpace(string(written))
	if strings.EqualFold(word, "none") {
		*b = NoBudget
		return nil
	}
	amount, err := strconv.ParseFloat(strings.TrimPrefix(word, "$"), 64)
	if err != nil || amount <= 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return errors.New("give an amount above 0 in US dollars, or none for no cap; the model none spends nothing")
	}
	*b = Budget(amount)
	return nil
}
