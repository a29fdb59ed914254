package standards

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
)

// universal is the layer that every scope reads.
const universal = "_universal"

// addLayers adds Markdown files by layer, each once. Unless the source lists a layer's files, a
// layer is a subfolder, and files beside the subfolders are universal.
func (b *Bundle) addLayers(dir folder, source config.Standards, selection Selection) error {
	layers := source.Layers
	if layers == nil {
		layers = layersByFolder(dir.names)
	}
	if len(layers) == 0 {
		return fmt.Errorf("the standards folder %q holds no .md file", dir.path)
	}
	wanted := selection.Layers
	if len(wanted) == 0 {
		wanted = slices.Sorted(maps.Keys(layers))
	}
	added := map[string]bool{}
	for _, layer := range append([]string{universal}, wanted...) {
		for _, name := range layers[layer] {
			content, err := dir.read(name)
			if err != nil {
				return err
			}
			if !added[name] {
				b.addSection(name, content)
			}
			added[name] = true
		}
	}
	return nil
}

func layersByFolder(names []string) map[string]config.List {
	layers := map[string]config.List{}
	for _, name := range names {
		layer, _, nested := strings.Cut(name, "/")
		if !nested {
			layer = universal
		}
		if strings.EqualFold(path.Ext(name), ".md") {
			layers[layer] = append(layers[layer], name)
		}
	}
	return layers
}
