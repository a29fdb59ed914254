package declared

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/pelletier/go-toml/v2"
)

func (r *reader) packageScripts(content string) {
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(content), &manifest) // What could be read is used.
	r.tasks = map[string]bool{}
	for name := range manifest.Scripts {
		r.tasks[name] = true
	}
	for _, r.task = range slices.Sorted(maps.Keys(manifest.Scripts)) {
		r.script(manifest.Scripts[r.task], r.dir)
	}
}

var (
	iniSection = regexp.MustCompile(`^\[(.*)\]`)
	iniKey     = regexp.MustCompile(`^(\w+)\s*=(.*)`)
	// toxPrefix is a condition on the environment's name, or the dash that lets a command fail.
	toxPrefix  = regexp.MustCompile(`^\s*([\w,!{}-]+:\s+)?(-\s*)?`)
	toxPosargs = regexp.MustCompile(`\{(?:pos)?args(?::([^{}]*))?\}|\[\]`)
	toxRoot    = regexp.MustCompile(`\{(toxinidir|tox_root)\}`)
	toxOther   = regexp.MustCompile(`\$?\{[^{}]*\}`)
)

func (r *reader) toxINI(content string) {
	key := ""
	for line := range strings.Lines(strings.ReplaceAll(content, "\\\n", " ")) {
		if section := iniSection.FindStringSubmatch(line); section != nil {
			r.task, key = section[1], ""
		} else if entry := iniKey.FindStringSubmatch(line); entry != nil {
			key, line = entry[1], entry[2]
		}
		if key == "commands" && strings.HasPrefix(r.task, "testenv") {
			r.script(substituteTox(toxPrefix.ReplaceAllString(line, ""), "$"+unknownVariable), r.dir)
		}
	}
}

func substituteTox(written, other string) string {
	written = strings.ReplaceAll(toxRoot.ReplaceAllString(written, "."), "{/}", "/")
	return toxOther.ReplaceAllString(toxPosargs.ReplaceAllString(written, "$1"), other)
}

func (r *reader) toxTOML(content string) {
	type environment struct{ Commands [][]any }
	type tox struct {
		Env    map[string]environment
		Base   environment `toml:"env_run_base"`
		Legacy string      `toml:"legacy_tox_ini"`
	}
	var own tox
	var project struct{ Tool struct{ Tox tox } }
	_, _ = toml.Unmarshal([]byte(content), &own), toml.Unmarshal([]byte(content), &project) // What could be read is used.
	for _, config := range []tox{own, project.Tool.Tox} {
		r.toxINI(config.Legacy)
		environments := map[string]environment{"testenv": config.Base}
		maps.Copy(environments, config.Env)
		for _, r.task = range slices.Sorted(maps.Keys(environments)) {
			for _, command := range environments[r.task].Commands {
				r.add(Command{Dir: r.dir, Words: toxWords(command)})
			}
		}
	}
}

func toxWords(command []any) []string {
	var words []string
	for _, item := range command {
		switch item := item.(type) {
		case string:
			words = append(words, substituteTox(item, unknown))
		case map[string]any:
			if fallback, _ := item["default"].([]any); item["replace"] == "posargs" {
				words = append(words, toxWords(fallback)...)
			} else {
				words = append(words, unknown)
			}
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

var (
	makeVariable  = regexp.MustCompile(`^(?:export\s+)?([\w.-]+)\s*(\+|\?|::?)?=\s*([^#\n]*)`)
	makeTarget    = regexp.MustCompile(`^([^\s:=#][^:=#]*):`)
	makeReference = regexp.MustCompile(`\$(\$|\([^()]*\)|\{[^{}]*\}|[^({])`)
)

// maxRecipe bounds a line whose variables name each other.
const maxRecipe = 16 << 10

func (r *reader) makefile(content string) {
	lines := strings.Split(strings.ReplaceAll(content, "\\\n", " "), "\n")
	variables := map[string]string{}
	for _, line := range lines {
		if set := makeVariable.FindStringSubmatch(line); set != nil && set[2] == "+" {
			variables[set[1]] += " " + strings.TrimSpace(set[3])
		} else if set != nil {
			variables[set[1]] = strings.TrimSpace(set[3])
		}
	}
	for _, line := range lines {
		if recipe, ok := strings.CutPrefix(line, "\t"); ok {
			budget := maxRecipe
			r.script(strings.TrimLeft(expandMake(recipe, variables, &budget), "@-+ \t"), r.dir)
		} else if target := makeTarget.FindStringSubmatch(line); target != nil {
			r.task = target[1]
		}
	}
}

func expandMake(written string, variables map[string]string, budget *int) string {
	return makeReference.ReplaceAllStringFunc(written, func(reference string) string {
		value, known := variables[strings.Trim(reference, "$(){}")]
		switch *budget -= len(value); {
		case reference == "$$":
			return "$"
		case !known || *budget < 0:
			return unknownVariable
		}
		return expandMake(value, variables, budget)
	})
}

// mavenPlugins gives, under a plugin's name, each goal that has settings of its own, which Maven applies only if it is named so.
func (r *reader) mavenPlugins(content string) {
	var project struct {
		Plugins []struct {
			Group      string `xml:"groupId"`
			Artifact   string `xml:"artifactId"`
			Executions []struct {
				ID            string    `xml:"id"`
				Goals         []string  `xml:"goals>goal"`
				Configuration *struct{} `xml:"configuration"`
			} `xml:"executions>execution"`
		} `xml:"build>plugins>plugin"`
	}
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // Only ASCII matters here.
	_ = decoder.Decode(&project)
	for _, plugin := range project.Plugins {
		for _, execution := range plugin.Executions {
			if execution.Configuration != nil && slices.Contains(execution.Goals, "check") {
				goal := cmp.Or(plugin.Group, "org.apache.maven.plugins") + ":" + plugin.Artifact + ":check@" + cmp.Or(execution.ID, "default")
				r.add(Command{Dir: r.dir, Words: []string{plugin.Artifact, goal}})
			}
		}
	}
}

func (r *reader) preCommit(content string) {
	var config struct {
		Files, Exclude string
		Repos          []struct {
			Hooks []struct {
				ID, Entry, Files, Exclude string
				Args, Stages              []string
				PassFilenames             *bool `json:"pass_filenames"`
			}
		}
	}
	_ = yaml.Unmarshal([]byte(content), &config) // What could be read is used.
	for _, repo := range config.Repos {
		for _, hook := range repo.Hooks {
			if slices.Equal(hook.Stages, []string{"manual"}) {
				continue
			}
			first := len(r.commands)
			r.task = hook.ID
			r.script(cmp.Or(hook.Entry, hook.ID), r.dir)
			for i := first; i < len(r.commands); i++ {
				r.commands[i].Words = append(r.commands[i].Words, hook.Args...)
				if hook.PassFilenames == nil || *hook.PassFilenames {
					r.commands[i].Hook = &Hook{
						Only: pythonPatterns(config.Files, hook.Files), Except: pythonPatterns(config.Exclude, hook.Exclude),
						OwnArgs: hook.Args != nil || hook.Entry != "",
					}
				}
			}
		}
	}
}

var layout = regexp.MustCompile(`\(\?x\)|(^|\s)#.*|\s`)

// pythonPatterns compiles those that RE2 can. To leave one out only checks more files.
func pythonPatterns(written ...string) []*regexp.Regexp {
	var patterns []*regexp.Regexp
	for _, one := range written {
		if strings.Contains(one, "(?x)") {
			one = layout.ReplaceAllString(one, "")
		}
		if pattern, err := regexp.Compile(one); err == nil && one != "" {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}
