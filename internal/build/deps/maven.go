package deps

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

var maven = &manager{name: "maven", manifests: []string{"pom.xml"}, read: readPom, vet: vetBuild, resolve: resolveArtifacts}

type artifact struct {
	Group   string `xml:"groupId"`
	Name    string `xml:"artifactId"`
	Version string `xml:"version"`
}

func readPom(_, content string) (map[string]string, error) {
	var pom struct {
		Dependencies []artifact `xml:"dependencies>dependency"`
		Managed      []artifact `xml:"dependencyManagement>dependencies>dependency"`
		Properties   struct {
			All []struct {
				XMLName xml.Name
				Value   string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"properties"`
	}
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	if err := decoder.Decode(&pom); err != nil {
		return nil, err
	}
	versions := map[string]string{}
	for _, a := range slices.Concat(pom.Managed, pom.Dependencies) {
		for _, property := range pom.Properties.All {
			a.Version = strings.ReplaceAll(a.Version, "${"+property.XMLName.Local+"}", property.Value)
		}
		name := strings.TrimSpace(a.Group) + ":" + strings.TrimSpace(a.Name)
		versions[name] = cmp.Or(strings.TrimSpace(a.Version), versions[name], "(managed)")
	}
	return versions, nil
}

var loadsCode = regexp.MustCompile(`(?s)<(?:build|parent|pluginRepositories)\b.*?</(?:build|parent|pluginRepositories)\s*>`)

// vetBuild refuses a change to what Maven loads into itself, which would run outside the sandbox.
func vetBuild(_ *Request, m Manifest) error {
	parts := func(pom []byte) []string {
		return strings.Fields(strings.Join(loadsCode.FindAllString(text.Decode(pom), -1), " "))
	}
	if m.Before != nil && !slices.Equal(parts(m.Before), parts(m.After)) || m.Before == nil && bytes.Contains(m.After, []byte("<build")) {
		return errors.New("it changes its parent or plugins too, and resolving those could run their code; leave them as they were")
	}
	return nil
}

func resolveArtifacts(w *workshop) error {
	goal := "resolve"
	for w.dir != "." && w.folderWith(w.dir, "pom.xml") != "" {
		w.dir = w.folderWith(w.dir, "pom.xml")
	}
	// Only this goal knows that a module's siblings need not be fetched.
	if pom, _ := w.base.Read(path.Join(w.dir, "pom.xml")); bytes.Contains(pom, []byte("<modules>")) {
		goal = "go-offline"
	}
	return w.run("mvn", "--batch-mode", "--quiet", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:"+goal)
}
