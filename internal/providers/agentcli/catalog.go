package agentcli

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/proc"
)

const catalogTimeout = 15 * time.Second

// plainCatalog copies Codex's catalog of models without the tools that it gives to each, which no
// other setting turns off: JavaScript, patches and questions to the user, some 11 kB of every request.
// It returns the copy's path, or "" if Codex has no catalog to show, which costs only those bytes.
func plainCatalog(ctx context.Context, l *launch, settings []string) string {
	ctx, cancel := context.WithTimeout(ctx, catalogTimeout)
	defer cancel()
	result, err := proc.Run(ctx, proc.Command{
		Args: slices.Concat(l.args, []string{"debug", "models"}, settings),
		Dir:  filepath.Join(l.dir, workFolder), Env: proc.ScrubbedEnv(l.env...), MaxOutput: maxOutput,
	})
	var catalog struct {
		Models []map[string]json.RawMessage `json:"models"`
	}
	if err != nil || json.Unmarshal(result.Stdout, &catalog) != nil || len(catalog.Models) == 0 {
		return ""
	}
	for _, model := range catalog.Models {
		for field, plain := range map[string]string{
			"tool_mode": `"direct"`, "apply_patch_tool_type": "null", "experimental_supported_tools": "[]", "supports_search_tool": "false",
		} {
			if _, known := model[field]; known {
				model[field] = json.RawMessage(plain)
			}
		}
	}
	path := filepath.Join(l.dir, "models.json")
	if writeJSON(path, catalog) != nil {
		return ""
	}
	return path
}
