package jpa

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/jpa/ddl"
	"github.com/pawl/pawl/internal/build/jpa/java"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

const mainSources = "src/main/java"

var (
	definesTables = regexp.MustCompile(`(?im)^\s*(?:create\s+(?:unlogged\s+)?|alter\s+)table\s`)
	migration     = regexp.MustCompile(`^[Vv]?\d`)
	undoMigration = regexp.MustCompile(`^U\d|(?:^|[._-])down\.sql$`)
	digits        = regexp.MustCompile(`\d+`)
)

func isTest(file string) bool { return strings.Contains("/"+file, "/src/test/") }

// FindSchema returns the project's only schema: a file, or a folder of numbered migrations.
func FindSchema(files Files) (string, error) {
	var found []string
	for _, file := range Scripts(files.Paths()) {
		content, err := files.Read(file)
		if err != nil {
			return "", err
		}
		if definesTables.MatchString(text.Decode(content)) {
			found = append(found, file)
		}
	}
	if outsideTests := slices.DeleteFunc(slices.Clone(found), isTest); len(outsideTests) > 0 {
		found = outsideTests
	}
	switch {
	case len(found) == 0:
		return "", failure.Usage("the project has no .sql file that creates a table").Try("name the schema with --schema-file")
	case len(found) == 1:
		return found[0], nil
	case slices.ContainsFunc(found, func(file string) bool {
		return !migration.MatchString(path.Base(file)) || path.Dir(file) != path.Dir(found[0])
	}):
		return "", failure.Usage("the project has several schemas: %s", text.Clip(strings.Join(found, ", "), 400)).Try("choose with --schema-file")
	}
	return path.Dir(found[0]), nil
}

// Scripts returns the SQL files among paths, in the order in which a migration tool would run them.
func Scripts(paths []string) []string {
	scripts := slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
		return !strings.EqualFold(path.Ext(file), ".sql") || undoMigration.MatchString(path.Base(file))
	})
	// V1__ comes before V1.1__, and V2__ before V10__.
	order := func(file string) string {
		return digits.ReplaceAllStringFunc(strings.Replace(file, "__", " ", 1), func(number string) string {
			return strings.Repeat("0", max(20-len(number), 0)) + number
		})
	}
	slices.SortFunc(scripts, func(a, b string) int { return strings.Compare(order(a), order(b)) })
	return scripts
}

// A Layout is where a project keeps its code.
type Layout struct {
	SourceRoot     string
	BasePackage    string
	BoundedContext string
}

// Layout infers where the entity belongs from the code that the project has.
func (s *Subject) Layout(files Files) Layout {
	layout := Layout{SourceRoot: mainSources, BasePackage: "com.example.app", BoundedContext: s.defaultContext()}
	found := false
	for _, file := range files.Paths() {
		before, inside, ok := strings.Cut(file, mainSources+"/")
		if !ok || path.Ext(file) != ".java" || path.Dir(inside) == "." {
			continue
		}
		name := strings.ReplaceAll(path.Dir(inside), "/", ".")
		if path.Base(file) == s.Entity+".java" {
			layout.BoundedContext = java.Simple(name)
		}
		// The base package is the shortest, once the layers are cut off.
		name, _, _ = strings.Cut(name+".", ".domain.")
		name = strings.TrimSuffix(name, ".")
		if !found || len(name) < len(layout.BasePackage) {
			layout.SourceRoot, layout.BasePackage, found = before+mainSources, name, true
		}
	}
	return layout
}

func (s *Subject) defaultContext() string {
	if name := s.Table.Name; !name.InDefaultSchema() && name.Schema != "app" && name.Schema != "global" {
		return squash(name.Schema)
	}
	return squash(s.Table.Name.Table)
}

// Definitions returns the table and those that it refers to, as SQL.
func (s *Subject) Definitions() string {
	related := slices.SortedFunc(slices.Values(s.Related), func(a, b *ddl.Table) int { return cmp.Compare(a.Name.String(), b.Name.String()) })
	written := s.Table.String()
	for _, table := range related {
		written += "\n" + table.String()
	}
	return strings.TrimSpace(written)
}
