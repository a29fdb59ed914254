package deps

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Cargo runs a crate's build script only when it builds, which is in the sandbox.
var cargo = &manager{
	name: "cargo", manifests: []string{"Cargo.toml"}, locks: []string{"Cargo.lock"},
	read:    readCargo,
	resolve: func(w *workshop) error { return w.run("cargo", "fetch", "--quiet") },
}

func readCargo(_, content string) (map[string]string, error) {
	var manifest map[string]any
	if err := toml.Unmarshal([]byte(content), &manifest); err != nil {
		return nil, err
	}
	versions := map[string]string{}
	addCrates(versions, manifest, "")
	return versions, nil
}

// addCrates finds the tables of dependencies at any depth, as under a workspace or a target.
func addCrates(versions map[string]string, table map[string]any, key string) {
	for name, value := range table {
		inner, isTable := value.(map[string]any)
		switch {
		case strings.HasSuffix(key, "dependencies") || key == "crates-io":
			// A crate may be listed twice, and maps have no order.
			version := cmp.Or(strings.TrimSpace(strings.TrimPrefix(fmt.Sprint(value), "map")), "*")
			versions[name] = strings.TrimSpace(min(versions[name], version) + " " + max(versions[name], version))
		case isTable && name != "metadata":
			addCrates(versions, inner, name)
		}
	}
}
