package cli

import (
	"strconv"

	"github.com/spf13/pflag"

	"github.com/pawl/pawl/internal/config"
)

const budgetUsage = "stop before the request that could pass this many `USD`, or none (default: pause at $5)"

func addBudgetFlag(flags *pflag.FlagSet, budget *float64, usage string) {
	flags.Var((*budgetFlag)(budget), "budget", usage)
}

type budgetFlag float64

func (b *budgetFlag) Set(written string) error {
	return (*config.Budget)(b).UnmarshalText([]byte(written))
}
func (b *budgetFlag) String() string { return strconv.FormatFloat(float64(*b), 'g', -1, 64) }
func (b *budgetFlag) Type() string   { return "USD" }
