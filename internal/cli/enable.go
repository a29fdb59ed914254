package cli

import "github.com/spf13/pflag"

func addEnableFlag(flags *pflag.FlagSet, rules *[]string) {
	flags.StringSliceVar(rules, "enable", nil, "also turn on this `RULE` or CHECK:RULE, with no file changed")
}
