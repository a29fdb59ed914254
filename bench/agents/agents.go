// Package agents sets pawl beside the installed agent CLIs, on one finding and against one scripted model.
//
// The model answers at once, with the fewest replies that each tool allows, so what is measured
// is the tool's own overhead and not a model's skill. The project has a house rule and no tests.
package agents

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/modeltest"
	"github.com/pawl/pawl/internal/proc"
)

// A Row is what one tool took to fix the finding.
type Row struct {
	Name            string
	Requests, Bytes int
	Wall            time.Duration
	// PeakKB is that of the largest process, or zero where there is no /proc.
	PeakKB int64
	Fixed  bool
	// Skipped says why the tool was not run.
	Skipped string
}

const (
	file    = "store.py"
	oldLine = `    print("saved", key)`
	newLine = `    log.info("saved %s", key)`
	source  = "import logging\n\nlog = logging.getLogger(__name__)\nitems = {}\n\n\ndef save(key, value):\n    items[key] = value\n" + oldLine + "\n"
	rules   = `rules: [{id: no-print, files: "*.py", forbid: 'print\(', message: Use the logger.}]`
	// The prompt quotes the line, as pawl's does, so that no CLI spends a request on reading it.
	prompt = "Fix this finding. " + file + ":9 [no-print] Use the logger. The line is:\n" + oldLine + "\n"
)

// Compare runs each tool once, in a folder of its own below workDir, with an empty home and a made-up key.
func Compare(ctx context.Context, pawlBinary, workDir string) ([]Row, error) {
	workDir, err := filepath.Abs(workDir)
	if err != nil {
		return nil, err
	}
	var rows []Row
	for i, t := range tools(pawlBinary) {
		row, err := t.run(ctx, filepath.Join(workDir, fmt.Sprint("agent-", i)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.name, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (t tool) run(ctx context.Context, dir string) (Row, error) {
	if _, err := exec.LookPath(t.args[0]); err != nil {
		return Row{Name: t.name, Skipped: t.args[0] + " is not installed"}, nil
	}
	home, project := filepath.Join(dir, "home"), filepath.Join(dir, "project")
	server := modeltest.Start(t.script(filepath.Join(project, file)))
	defer server.Close()
	expand := strings.NewReplacer("$URL", server.URL, "$HOME", home).Replace
	files := map[string]string{"project/" + file: source, "project/pawl.yaml": rules, "home/system.md": shortPrompt}
	for name, content := range t.files {
		files["home/"+name] = expand(content)
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
	if err := makeProject(ctx, dir, files, env); err != nil {
		return Row{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, t.args[0])
	command.Dir, command.Env, command.Stdin = project, env, strings.NewReader(prompt)
	for _, arg := range t.args[1:] {
		command.Args = append(command.Args, expand(arg))
	}
	for _, pair := range t.env {
		command.Env = append(command.Env, expand(pair))
	}
	row, err := measure(command)
	if err != nil {
		return row, err
	}
	for _, request := range server.Requests() {
		row.Requests, row.Bytes = row.Requests+1, row.Bytes+len(request.Body)
	}
	after, err := os.ReadFile(filepath.Join(project, file))
	row.Name, row.Fixed = t.name, string(after) == strings.Replace(source, oldLine, newLine, 1)
	return row, err
}

func makeProject(ctx context.Context, dir string, files map[string]string, env []string) error {
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	for _, args := range []string{"git init -q", "git add -A", "git -c user.name=bench -c user.email=bench@example.com commit -qm base"} {
		result, err := proc.Run(ctx, proc.Command{Args: strings.Fields(args), Dir: filepath.Join(dir, "project"), Env: env})
		if err != nil {
			return err
		}
		if result.ExitCode != 0 {
			return fmt.Errorf("%s: %s", args, result.Output())
		}
	}
	return nil
}
