// Pantry prints what is on a shelf. It is faulty on purpose, to give pawl fix something to do.
package main

import (
	"fmt"
	"os"
	"strings"
)

func main() {
	p, err := Parse(strings.Join(os.Args[1:], " "))
	if err != nil {
		fail(err)
	}
	for _, item := range p.Items() {
		fmt.Println(item, p.Bar(item))
	}
	fmt.Println(rule(20))
}

func fail(why interface{}) {
	fmt.Fprintln(os.Stderr, why)
	os.Exit(1)
}
