// Package manual is the provider whose replies a person writes.
package manual

import (
	"context"

	"github.com/pawl/pawl/provider"
)

// Name is the provider's name.
const Name = "manual"

func init() {
	provider.Register(person{}.Info(), func(provider.Config) (provider.Provider, error) { return person{}, nil })
}

type person struct{}

func (person) Info() provider.Info {
	return provider.Info{Name: Name, Description: "You: pawl writes each prompt to a file and waits for the response", TextOnly: true}
}

func (person) Validate(context.Context) error { return nil }

func (person) Generate(context.Context, provider.Request) (provider.Reply, error) {
	return provider.Reply{}, provider.ErrPending
}
