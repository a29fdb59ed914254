package probe

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// The forms of a file.
const (
	regular = "a file"
	missing = "missing"
	folder  = "a folder"
	link    = "a link to a file"
	broken  = "a broken link"
	orphan  = "in a missing folder"
)

const maxFile = 64 << 10

// workFolder is where a call runs. It has the same path on both sides, and is empty before each input.
var workFolder string

// filesMade says that the present input names files. Other modules may use them where the project itself does not.
var filesMade bool

func fileNode(form, name string, content ...*node) *node {
	return &node{Kind: file, Text: form, Kids: append([]*node{textNode(name)}, content...)}
}

// captureFile turns a string that names a file of the test into that file, under a name that every run has.
func captureFile(n *node) {
	name := n.Text
	temporary := strings.HasPrefix(name, os.TempDir()+"/")
	if !temporary && !capturingFiles || len(name) > 300 || !strings.ContainsAny(name, "./") {
		return
	}
	budget := 20
	found := readFile(name, &budget)
	if found.Text == missing && !temporary || found.Text == folder && !temporary && !strings.Contains(name, "testdata") {
		return
	}
	if base := found.Kids[0]; temporary {
		base.Text = cmp.Or(withoutDigits(base.Text), "tmp")
	}
	n.Kind, n.Text, n.Kids = file, found.Text, found.Kids
}

// withoutDigits makes the names from os.CreateTemp and t.TempDir alike.
func withoutDigits(name string) string { return serial.ReplaceAllString(name, "") }

var serial = regexp.MustCompile(`\d{3,}`)

func readFile(name string, budget *int) *node {
	info, err := os.Stat(name)
	base := filepath.Base(name)
	if *budget--; err == nil && info.Mode().IsRegular() && info.Size() <= maxFile {
		content, _ := os.ReadFile(name)
		return fileNode(regular, base, textNode(string(content)))
	}
	if err != nil || !info.IsDir() {
		return fileNode(missing, base)
	}
	n := fileNode(folder, base)
	entries, _ := os.ReadDir(name)
	for _, entry := range entries {
		if *budget > 0 {
			n.Kids = append(n.Kids, readFile(filepath.Join(name, entry.Name()), budget))
		}
	}
	return n
}

// file makes a file, and returns its name. Where two parts of an input name one file, the first counts.
func (b *builder) file(n *node, dir string) string {
	if n.Kind != file {
		return ""
	}
	name := filepath.Join(dir, filepath.Base(n.Kids[0].Text))
	about := fmt.Sprintf("%q is %s", name, n.Text)
	var content string
	if n.Text == regular || n.Text == link {
		content = n.Kids[1].Text
		about += fmt.Sprintf(" holding %q", content)
	}
	b.files = append(b.files, about)
	work, filesMade = work+100, true
	switch n.Text {
	case regular:
		_ = os.WriteFile(name, []byte(content), 0o644)
	case link:
		_ = os.WriteFile(name+".target", []byte(content), 0o644)
		fallthrough
	case broken:
		_ = os.Symlink(filepath.Base(name)+".target", name)
	case orphan:
		return filepath.Join("nowhere", name)
	case folder:
		_ = os.Mkdir(name, 0o755)
		for _, kid := range n.Kids[1:] {
			b.file(kid, name)
		}
	}
	return name
}

// fileNames makes names from the constants, which may be whole names, prefixes or extensions.
func (v *vocabulary) fileNames() (names []string) {
	for _, word := range v.strings {
		if len(names) < 8 && !strings.ContainsAny(word, "/ %\n\x00") && len(word) < 30 {
			names = append(names, word, "x"+word, word+"x")
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.Trim(name, ".") == "" })
}

func (v *vocabulary) sampleFiles(r *random) []*node {
	text := textNode(v.word(r) + "\n" + v.word(r) + "\n")
	tree := fileNode(folder, "dir", fileNode(regular, "b.txt", text), fileNode(regular, ".a", text),
		fileNode(folder, "sub", fileNode(regular, "c.txt", text)))
	for _, name := range v.fileNames() {
		tree.Kids = append(tree.Kids, fileNode(regular, name, text))
	}
	return []*node{fileNode(regular, "f.txt", text), tree, fileNode(missing, "g.txt")}
}

func (v *vocabulary) fileVariants(n *node, h *hints) []*node {
	name, content := n.Kids[0].Text, ""
	if n.Text == regular || n.Text == link {
		content = n.Kids[1].Text
	}
	nodes := []*node{
		fileNode(missing, name), fileNode(folder, name), fileNode(link, name, textNode(content)),
		fileNode(broken, name), fileNode(orphan, name), fileNode(regular, name, textNode(content+strings.Repeat("long ", maxFile/4)+"\n")),
		fileNode(regular, name+".X", textNode(content)),
	}
	nodes = append(nodes, v.sampleFiles(newRandom(n.hash()))...)
	for _, other := range append(v.fileNames(), "a") {
		inner := fileNode(regular, other, textNode(content))
		nodes = append(nodes, inner, fileNode(regular, strings.ToUpper(other), textNode(content)))
		if n.Text == folder {
			for _, entry := range []*node{fileNode(folder, other, inner), fileNode(link, other, textNode("a")), fileNode(broken, other)} {
				nodes = append(nodes, fileNode(folder, name, append([]*node{entry}, n.Kids[1:]...)...))
			}
		}
	}
	if n.Text == folder {
		return nodes
	}
	for _, text := range textNodes(v.textVariants(content, h)) {
		nodes = append(nodes, fileNode(regular, name, text))
	}
	return nodes
}

// listFiles describes each file in the work folder.
func listFiles() (files []string) {
	work += 100
	_ = filepath.WalkDir(workFolder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == workFolder {
			return nil
		}
		about := strings.TrimPrefix(name, workFolder+"/")
		if info, err := entry.Info(); err == nil {
			about += " (" + info.Mode().String() + ")"
		}
		if target, err := os.Readlink(name); err == nil {
			about += " linking to " + target
		} else if entry.Type().IsRegular() {
			content, _ := os.ReadFile(name)
			about += clip(fmt.Sprintf(" holding %q", content))
		}
		files = append(files, about)
		return nil
	})
	return files
}

// openFiles counts the files of the work folder that are open.
func openFiles() (count int) {
	entries, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		target, _ := os.Readlink("/proc/self/fd/" + entry.Name())
		if strings.HasPrefix(target, workFolder+"/") && !strings.HasSuffix(target, " (deleted)") {
			count++
		}
	}
	if len(entries) > 40 {
		runtime.GC() // It closes those that earlier calls left.
	}
	return count
}

func emptyWorkFolder() {
	filesMade = false
	_ = os.Chmod(workFolder, 0o755)
	entries, _ := os.ReadDir(workFolder)
	for _, entry := range entries {
		name := filepath.Join(workFolder, entry.Name())
		if os.RemoveAll(name) != nil {
			check(os.Rename(name, filepath.Join(must(os.MkdirTemp(filepath.Dir(workFolder), "stuck")), "x")))
		}
	}
	if _, err := os.Getwd(); err != nil {
		check(os.MkdirAll(workFolder, 0o755))
		check(os.Chdir(workFolder))
	}
}
