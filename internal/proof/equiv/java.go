package equiv

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/source"
)

var javaCompiler = unitCompiler{extension: ".java", compile: compileJava}

// A javaSource is a file, and where its classes are compiled to.
type javaSource struct {
	*source.File
	// root is the folder above its package, and folder the package's below that.
	root, folder string
	classes      []string
}

func compileJava(ctx context.Context, c *checkout.Checkout, paths []string) (map[string][]unit, error) {
	sources := make([]*javaSource, len(paths))
	for i, name := range paths {
		content, _ := c.Files.Read(name)
		sources[i] = newJavaSource(source.Parse(name, content))
	}
	build := buildWithJavac
	if c.Files.Mode(path.Join(nearestWith(c.Files, paths[0], "pom.xml"), "pom.xml")) != 0 {
		build = buildWithMaven
	}
	if err := build(ctx, c, sources); err != nil {
		return nil, err
	}
	args := []string{"javap", "-J-Dfile.encoding=UTF-8", "-J-Dstdout.encoding=UTF-8", "-v", "-p"}
	for _, s := range sources {
		args = append(args, s.classes...)
	}
	units := map[string][]unit{}
	if !strings.HasSuffix(args[len(args)-1], ".class") {
		return units, nil
	}
	result, err := run(ctx, c, proc.Command{Args: args})
	if err != nil {
		return nil, err
	}
	classes := parseJavap(string(result.Stdout))
	for _, s := range sources {
		if len(s.classes) > 0 {
			units[s.Path] = s.units(classes)
		}
	}
	return units, nil
}

func newJavaSource(file *source.File) *javaSource {
	s := &javaSource{File: file, root: path.Dir(file.Path)}
	for _, statement := range file.Statements {
		if !statement.Tokens.At(0).Is("package") {
			continue
		}
		for _, token := range statement.Tokens[1:] {
			if token.Kind != source.Punct {
				s.folder, s.root = path.Join(s.folder, token.Text), path.Dir(s.root)
			}
		}
		break
	}
	return s
}

// findClasses looks in a folder of compiled packages, which pawl has at dir and commands see at seenAs.
func (s *javaSource) findClasses(dir, seenAs string) {
	base := strings.TrimSuffix(path.Base(s.Path), ".java")
	for _, found := range disk.Glob(filepath.Join(dir, s.folder), base+"{,$*}.class") {
		s.classes = append(s.classes, filepath.Join(seenAs, s.folder, filepath.Base(found)))
	}
}

func buildWithJavac(ctx context.Context, c *checkout.Checkout, sources []*javaSource) error {
	out := filepath.Join(c.Scratch, "classes")
	var roots, files []string
	for _, s := range sources {
		roots, files = append(roots, s.root), append(files, "./"+s.Path)
	}
	sourcePath := strings.Join(slices.Compact(roots), string(filepath.ListSeparator))
	args := []string{"javac", "-encoding", "UTF-8", "-g:source,lines", "-proc:none", "-nowarn", "-implicit:none", "-d", out, "-sourcepath", sourcePath}
	if _, err := run(ctx, c, proc.Command{Args: append(args, files...)}); err != nil {
		return err
	}
	for _, s := range sources {
		s.findClasses(out, out)
	}
	return nil
}

// buildWithMaven builds from the topmost pom, so that modules find each other.
func buildWithMaven(ctx context.Context, c *checkout.Checkout, sources []*javaSource) error {
	top := nearestWith(c.Files, sources[0].Path, "pom.xml")
	for top != "." && c.Files.Mode(path.Join(path.Dir(top), "pom.xml")) != 0 {
		top = path.Dir(top)
	}
	if _, err := run(ctx, c, proc.Command{Args: strings.Fields("mvn --offline --batch-mode --quiet test-compile"), Dir: top}); err != nil {
		return err
	}
	for _, s := range sources {
		classes := path.Join(nearestWith(c.Files, s.Path, "pom.xml"), "target", "classes")
		if strings.HasSuffix(s.root, "src/test/java") {
			classes = path.Join(path.Dir(classes), "test-classes")
		}
		s.findClasses(filepath.Join(c.Dir, classes), filepath.Join(c.Root, classes))
	}
	return nil
}

func (s *javaSource) units(classes map[string]*javaClass) []unit {
	cutter := statementCutter{
		file:           s.File,
		holdsFunctions: func(statement *source.Statement) bool { return statement.Kind == source.Type },
		code: func(function *source.Statement) string {
			// An annotation on a local is not in the code, and a local class has code of its own.
			if mentionsAny(function, len(function.Tokens), "@ interface enum record") || slices.ContainsFunc(function.All(), isType) {
				return ""
			}
			// javap drops the spaces that end a string, so its strings are compared as they are written.
			code := stringsIn(function)
			literals := len(code)
			for _, name := range s.classes {
				code = append(code, classes[filepath.Base(name)+" "+s.folder].codeOf(function.Line, function.End, function.Name)...)
			}
			if len(code) == literals || slices.Contains(code[literals:], "") {
				return ""
			}
			return digest(code...)
		},
	}
	return cutter.units()
}

func stringsIn(function *source.Statement) (values []string) {
	for _, token := range tokensIn(function) {
		if token.Kind == source.String {
			values = append(values, token.Text)
		}
	}
	return values
}

func isType(s *source.Statement) bool { return s.Kind == source.Type }
