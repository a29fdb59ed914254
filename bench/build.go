package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// release is the commit whose build this one is held against.
const release = "563e349"

// coldBuild measures a first build of pawl's last commit, and of the release. Downloads are not counted.
func (b *bench) coldBuild(ctx context.Context) error {
	var rows []row
	var sizes []float64
	for _, commit := range []string{release, "HEAD"} {
		dir := filepath.Join(b.dir, "build-"+commit)
		const unpack = `mkdir "$1" && git -C "$(git rev-parse --show-toplevel)" archive "$0" | tar -xC "$1" && cd "$1" && go mod download`
		if _, said, code, err := measure(ctx, "", nil, "sh", "-c", unpack, commit, dir); err != nil || code != 0 {
			return fmt.Errorf("cannot unpack %s; run this in a full clone of pawl: %s", commit, said.stderr)
		}
		spent, said, _, err := measure(ctx, dir, []string{"GOCACHE=" + dir + ".cache"}, "go", "build", "-o", "built", "./cmd/pawl")
		if err != nil {
			return err
		}
		built, err := os.Stat(filepath.Join(dir, "built"))
		if err != nil {
			return fmt.Errorf("%s does not build: %s", commit, said.stderr)
		}
		sizes = append(sizes, float64(built.Size())/1e6)
		rows = append(rows, row{name: commit, cost: cost{wall: spent.wall, cpu: spent.cpu}, outcome: fmt.Sprintf("%.1f MB", sizes[len(sizes)-1])})
	}
	printRows("A build with an empty cache", rows...)
	b.target("the CPU over the release's", rows[1].cpu.Seconds()/rows[0].cpu.Seconds(), 0.85)
	b.target("the size over the release's", sizes[1]/sizes[0], 1)
	return nil
}
