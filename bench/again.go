package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// manyPackages returns a module of n packages, each with one function and its test.
func manyPackages(n int) map[string]string {
	module := map[string]string{"go.mod": "module example.com/wide\n\ngo 1.24\n"}
	for i := range n {
		module[fmt.Sprintf("p%d/f.go", i)] = fmt.Sprintf("package p\n\nfunc F(x int) int {\n\treturn x + %d\n}\n", i)
		module[fmt.Sprintf("p%d/f_test.go", i)] = fmt.Sprintf(
			"package p\n\nimport \"testing\"\n\nfunc TestF(t *testing.T) {\n\tif F(0) != %d {\n\t\tt.Fail()\n\t}\n}\n", i)
	}
	return module
}

// secondProof measures pawl prove after a change to one line, once it has proved another on the same base.
func (b *bench) secondProof(ctx context.Context) error {
	files := manyPackages(200 / b.scale)
	dir, err := b.commit(ctx, files)
	if err != nil {
		return err
	}
	byHand, err := b.clone(ctx, dir)
	if err != nil {
		return err
	}
	edit := func(dir, sum string) error {
		return os.WriteFile(filepath.Join(dir, "p0", "f.go"), []byte(strings.Replace(files["p0/f.go"], "x + 0", sum, 1)), 0o644)
	}
	t, _ := tools{}.orDetected(dir)
	var floor cost
	var proofs []row
	for _, sum := range []string{"x + 0", "2 * x"} {
		if err := edit(byHand, sum); err != nil {
			return err
		}
		spent, err := shell(ctx, byHand, t.check, t.test)
		if err != nil {
			return err
		}
		floor = floor.plus(spent)
	}
	for _, proof := range [][2]string{{"the first proof", "3 * x"}, {"the second", "2 * x"}} {
		if err := edit(dir, proof[1]); err != nil {
			return err
		}
		spent, err := b.succeed(ctx, dir, "", "prove")
		if err != nil {
			return err
		}
		proofs = append(proofs, row{name: proof[0], cost: spent})
	}
	printRows(fmt.Sprintf("One changed line among %d packages", 200/b.scale), append(proofs, row{name: "floor", cost: floor})...)
	b.target("the second proof over the floor", proofs[1].wall.Seconds()/floor.wall.Seconds(), 0.2)
	return b.quietTurns(ctx, dir)
}

// quietTurns measures the hook's two calls in a turn that changed nothing.
func (b *bench) quietTurns(ctx context.Context, dir string) error {
	const turns = 10
	var total time.Duration
	for range turns {
		for _, event := range []string{"UserPromptSubmit", "Stop"} {
			spent, err := b.succeed(ctx, dir, fmt.Sprintf(`{"hook_event_name": %q, "session_id": "bench", "cwd": %q}`, event, dir), "hook")
			if err != nil {
				return err
			}
			total += spent.wall
		}
	}
	b.target("ms that the hook adds to a turn that changed nothing", total.Seconds()*1000/turns, 200)
	return nil
}

// succeed measures a command of pawl that must exit 0.
func (b *bench) succeed(ctx context.Context, dir, input, command string) (cost, error) {
	spent, said, code, err := measure(ctx, dir, homeEnv(dir), "sh", "-c", `exec "$0" "$1" <<END`+"\n"+input+"\nEND", b.pawl, command)
	if err == nil && code != 0 {
		err = fmt.Errorf("pawl %s exited %d: %.500s", command, code, said.stdout)
	}
	return spent, err
}
