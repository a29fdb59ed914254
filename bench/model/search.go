package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	_ "github.com/pawl/pawl" // Registers every provider.
	"github.com/pawl/pawl/internal/agent"
	"github.com/pawl/pawl/internal/agent/codetools"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/providers"
	"github.com/pawl/pawl/internal/text"
)

// compareSearches puts each query of a file, given as PATH QUERY a line, to both rankings of
// semantic search, and prints the place of the first passage from PATH.
func compareSearches(ctx context.Context, project, queryFile, glob string) error {
	queries, err := os.ReadFile(queryFile)
	if err != nil {
		return err
	}
	user, err := config.LoadUser()
	if err != nil {
		return err
	}
	model, err := providers.OpenEmbedder(user)
	if model == nil {
		return errors.Join(err, fmt.Errorf("name a model under embeddings in %s", config.UserFile()))
	}
	defer model.Close()
	cache, err := os.MkdirTemp("", "embeddings")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)
	repo, err := git.Open(ctx, project)
	if err != nil {
		return err
	}
	defer repo.Close()
	tree, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	files, err := repo.Files(ctx, tree)
	if err != nil {
		return err
	}
	byIdentifiers := codetools.Project{Files: files}
	byMeaning := codetools.Project{Files: files, Embeddings: codetools.NewEmbeddings(model, cache)}

	fmt.Println("identifiers  embeddings  (0: not among the results)")
	for line := range strings.Lines(text.Decode(queries)) {
		path, query, ok := strings.Cut(strings.TrimSpace(line), " ")
		if !ok || strings.HasPrefix(path, "#") {
			continue
		}
		found := search(ctx, byMeaning, query, glob)
		if !strings.Contains(found[0], "ranked by embeddings") {
			return errors.New(found[0])
		}
		fmt.Printf("%11d  %10d  %s\n", place(search(ctx, byIdentifiers, query, glob), path), place(found, path), query)
	}
	return nil
}

// search returns the headline and then the rows that a model would get.
func search(ctx context.Context, project codetools.Project, query, glob string) []string {
	tools := codetools.New(project, codetools.Task{}).ReadingTools()
	tool := tools[slices.IndexFunc(tools, func(t agent.Tool) bool { return t.Name == "search_code" })]
	arguments, _ := json.Marshal(map[string]string{"pattern": query, "search_type": "semantic", "file_pattern": glob})
	return strings.Split(tool.Run(ctx, arguments).Text, "\n")
}

func place(rows []string, path string) int {
	return max(slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, path+":") }), 0)
}
