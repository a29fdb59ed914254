package declared

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/pelletier/go-toml/v2"
)

// pyprojectTasks reads the tables in which Hatch, PDM, Poe and their kin keep commands.
func (r *reader) pyprojectTasks(content string) {
	var project struct{ Tool map[string]any }
	_ = toml.Unmarshal([]byte(content), &project) // What could be read is used.
	r.findTasks(project.Tool)
}

func (r *reader) findTasks(table map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		inner, _ := table[key].(map[string]any)
		if key != "scripts" && key != "tasks" {
			r.findTasks(inner)
			continue
		}
		for _, r.task = range slices.Sorted(maps.Keys(inner)) {
			r.pyprojectTask(inner[r.task])
		}
	}
}

func (r *reader) pyprojectTask(task any) {
	switch task := task.(type) {
	case string:
		r.script(substituteTox(task, "$"+unknownVariable), r.dir)
	case []any:
		for _, step := range task {
			r.pyprojectTask(step)
		}
	case map[string]any:
		for _, key := range []string{"cmd", "shell", "composite", "sequence"} {
			r.pyprojectTask(task[key])
		}
	}
}

var (
	noxStatement = regexp.MustCompile(`(?m)^def (\w+)|^\s+session\.run\(([^()]*)\)`)
	noxArgument  = regexp.MustCompile(`#.*|\w+\s*=[^,]*|\*session\.posargs|"([^"\\]*)"|'([^'\\]*)'|([^\s,][^,]*)`)
)

func (r *reader) noxfile(content string) {
	for _, statement := range noxStatement.FindAllStringSubmatch(content, -1) {
		r.task = cmp.Or(statement[1], r.task)
		var words []string
		for _, argument := range noxArgument.FindAllStringSubmatch(statement[2], -1) {
			if argument[3] != "" {
				words = append(words, unknown)
			} else if word := argument[1] + argument[2]; word != "" {
				words = append(words, word)
			}
		}
		r.add(Command{Dir: r.dir, Words: words})
	}
}

var (
	justRecipe = regexp.MustCompile(`^@?([\w-]+)[^:]*:([^=]|$)`)
	// template is what just, or with a dollar sign GitHub, fills in before the shell starts.
	template = regexp.MustCompile(`\$?\{\{.*?\}\}`)
)

func (r *reader) justfile(content string) {
	content = template.ReplaceAllLiteralString(strings.ReplaceAll(content, "\\\n", " "), unknownVariable)
	for line := range strings.Lines(content) {
		if recipe := justRecipe.FindStringSubmatch(line); recipe != nil {
			r.task = recipe[1]
		} else if line[0] == ' ' || line[0] == '\t' {
			r.script(strings.TrimLeft(line, "@- \t"), r.dir)
		}
	}
}

// actions holds the command that each of these GitHub Actions runs.
var actions = map[string]string{
	"golangci/golangci-lint-action":       "golangci-lint run",
	"dominikh/staticcheck-action":         "staticcheck",
	"astral-sh/ruff-action":               "ruff",
	"chartboost/ruff-action":              "ruff",
	"jakebailey/pyright-action":           "pyright",
	"ludeeus/action-shellcheck":           "shellcheck",
	"davidanson/markdownlint-cli2-action": "markdownlint-cli2",
}

type inFolder struct {
	Dir string `json:"working-directory"`
}

type workflowStep struct {
	Run, Uses string
	Dir       string `json:"working-directory"`
	With      struct {
		Args string
		Dir  string `json:"working-directory"`
	}
}

func (r *reader) workflow(content string) {
	var workflow struct {
		Defaults struct{ Run inFolder }
		Jobs     map[string]struct {
			Defaults struct{ Run inFolder }
			Steps    []workflowStep
		}
	}
	_ = yaml.Unmarshal([]byte(content), &workflow) // What could be read is used.
	for _, r.task = range slices.Sorted(maps.Keys(workflow.Jobs)) {
		job := workflow.Jobs[r.task]
		for _, step := range job.Steps {
			script, dir := step.Run, cmp.Or(step.Dir, job.Defaults.Run.Dir, workflow.Defaults.Run.Dir)
			action, _, _ := strings.Cut(strings.ToLower(step.Uses), "@")
			if command := actions[action]; command != "" {
				script, dir = command+" "+step.With.Args, step.With.Dir
			}
			r.script(template.ReplaceAllLiteralString(script, unknownVariable), path.Join(r.dir, dir))
		}
	}
	for i := range r.commands {
		r.commands[i].InCI = true
	}
}
