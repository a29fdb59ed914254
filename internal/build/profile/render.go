package profile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

const (
	maxTitleBytes = 72
	taskTemplate  = "templates/task.md"
)

// promptKinds name the optional templates beside task.md.
var promptKinds = []string{"planning", "generation", "review", "revision"}

var templateFuncs = template.FuncMap{
	"lower":  strings.ToLower,
	"folder": func(javaPackage string) string { return strings.ReplaceAll(javaPackage, ".", "/") },
}

// A renderer fills in templates, and keeps the first error.
type renderer struct {
	profile *Profile
	data    map[string]any
	err     error
}

func (p *Profile) render(brief *Brief, values map[string]string, scope Scope) error {
	if _, ok := p.files[taskTemplate]; !ok {
		return failure.Usage("%s is missing", p.place(taskTemplate)).Try("say there what is to be built")
	}
	r := renderer{profile: p, data: map[string]any{}}
	for name, value := range values {
		r.data[name] = value
		if input := p.input(name); input != nil && input.Type == boolType {
			r.data[name], _ = strconv.ParseBool(value) // Unset is false.
		}
	}
	title, _, _ := strings.Cut(r.fill(manifest, p.Title), "\n")
	brief.Title = text.Clip(cmp.Or(text.Line(title), "Build with the profile "+p.Name), maxTitleBytes)
	brief.Files, brief.Context = r.globs(slices.Concat(p.Files, scope.Files)), r.globs(p.Context)
	brief.Task, brief.Instructions = r.file(taskTemplate), map[string]string{}
	for _, kind := range promptKinds {
		brief.Instructions[kind] = r.file("templates/" + kind + ".md")
	}
	return r.err
}

func (r *renderer) file(name string) string { return r.fill(name, text.Decode(r.profile.files[name])) }

func (r *renderer) globs(patterns []string) []string {
	var filled []string
	for _, pattern := range patterns {
		glob := r.fill(manifest, pattern)
		if !doublestar.ValidatePattern(glob) && r.err == nil {
			r.err = failure.Usage("%s: %q is not a glob", r.profile.place(manifest), glob).Try("check its brackets")
		}
		filled = append(filled, glob)
	}
	return filled
}

func (r *renderer) fill(file, source string) string {
	var out strings.Builder
	parsed, err := template.New(r.profile.place(file)).Option("missingkey=error").Funcs(templateFuncs).Parse(source)
	if err == nil {
		err = parsed.Execute(&out, r.data)
	}
	if err != nil && r.err == nil {
		r.err = failure.Usage("%w", err).Try("write an input as {{.name}}")
	}
	return strings.TrimSpace(out.String())
}
