package jpa

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/jpa/java"
	"github.com/pawl/pawl/internal/finding"
	"github.com/pawl/pawl/internal/text"
)

var checks = map[string]func(*inspection){
	"entity-matches-table": (*inspection).checkMapping,
	"no-tenant-parameter":  (*inspection).checkTenantParameters,
	"lazy-associations":    (*inspection).checkFetching,
}

// CheckNames returns the checks that a profile may ask for.
func CheckNames() []string { return slices.Sorted(maps.Keys(checks)) }

// Check runs the named checks on the changed files of a project. Code that was there before is not judged.
func (s *Subject) Check(names []string, files Files, changed []string) ([]finding.Finding, error) {
	in := inspection{Subject: s, files: files, types: map[string]*sourceType{}}
	for _, file := range changed {
		if path.Ext(file) == ".java" && !isTest(file) {
			in.changed = append(in.changed, in.parse(file)...)
		}
	}
	for _, declared := range in.changed {
		declared.isChanged, in.types[declared.Name] = true, declared
	}
	for _, in.rule = range names {
		checks[in.rule](&in)
	}
	return in.findings, in.err
}

type sourceType struct {
	java.Type
	path      string
	isChanged bool
}

type inspection struct {
	*Subject
	files    Files
	changed  []*sourceType
	types    map[string]*sourceType
	rule     string
	findings []finding.Finding
	err      error
}

func (in *inspection) parse(file string) []*sourceType {
	content, err := in.files.Read(file)
	if err != nil {
		in.err = err
	}
	var types []*sourceType
	for _, declared := range java.Parse(text.Decode(content)).Types {
		types = append(types, &sourceType{Type: declared, path: file})
	}
	return types
}

// lookUp returns the project's type of that simple name, or nil.
func (in *inspection) lookUp(name string) *sourceType {
	if known, ok := in.types[name]; ok {
		return known
	}
	in.types[name] = nil
	for _, file := range in.files.Paths() {
		if path.Base(file) != name+".java" || isTest(file) {
			continue
		}
		for _, declared := range in.parse(file) {
			if declared.Name == name {
				in.types[name] = declared
			}
		}
	}
	return in.types[name]
}

func (in *inspection) report(file string, line int, format string, args ...any) {
	in.findings = append(in.findings, finding.Finding{
		Rule: in.rule, Path: file, Line: line, Severity: finding.Error, Message: fmt.Sprintf(format, args...),
	})
}

// checkFetching wants to-one associations made lazy, as JPA's default is eager, and no others made eager.
func (in *inspection) checkFetching() {
	for _, declared := range in.changed {
		for _, field := range persistentFields(declared) {
			association, ok := field.Annotation("ManyToOne", "OneToOne", "OneToMany", "ManyToMany", "ElementCollection")
			fetch := java.Simple(association.Arguments["fetch"])
			if ok && (fetch == "EAGER" || fetch == "" && strings.HasSuffix(association.Name, "ToOne")) {
				in.report(declared.path, field.Line, "the association %s is eager: give @%s fetch = FetchType.LAZY", field.Name, association.Name)
			}
		}
	}
}
