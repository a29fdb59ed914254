package provider

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestRegistry(t *testing.T) {
	t.Cleanup(func() { clear(registry) })
	var given Config
	factory := func(config Config) (Provider, error) { given = config; return nil, nil }
	Register(Info{Name: "slow", ResponseTimeout: time.Hour}, factory)

	if info := Registered()[0]; info.ConnectTimeout != DefaultConnectTimeout || info.ResponseTimeout != time.Hour {
		t.Errorf("registered as %+v", info)
	}
	if _, err := New("slow", Config{Model: "m"}); err != nil || given.Model != "m" || given.ConnectTimeout != DefaultConnectTimeout {
		t.Errorf("the factory got %+v, %v", given, err)
	}
	_, err := New("fast", Config{})
	if unknown, ok := errors.AsType[*Error](err); !ok || unknown.Kind != Misconfigured || !strings.Contains(unknown.Hint, "slow") {
		t.Errorf("an unknown name: %#v", err)
	}
	for _, name := range []string{"", "a:b", "slow"} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%q was registered", name)
				}
			}()
			Register(Info{Name: name}, factory)
		}()
	}
}
