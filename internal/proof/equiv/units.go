package equiv

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pawl/pawl/internal/checkout"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/textdiff"
)

// A unitCompiler compiles whole packages, and tells their declarations apart.
type unitCompiler struct {
	extension string
	// atOnce is 2 if both sides may compile together, which needs a cache that all checkouts share.
	atOnce int
	// compile returns the units of each of the named files that the compiler read. Every token of such
	// a file must lie in a unit. A file that it did not read is absent.
	compile func(ctx context.Context, c *checkout.Checkout, paths []string) (map[string][]unit, error)
}

// A unit is one declaration.
type unit struct {
	// name pairs it with its counterpart on the other side.
	name        string
	first, last int
	// source stands for its tokens, and code, unless empty, for what they compile to. Either makes it the same.
	source, code string
	// inert means that only code which names it can tell whether it exists.
	inert bool
	// word is what code calls it, if the compiler may fold it into that code. Calls are the words that its own code
	// still refers to, where that is known.
	word  string
	calls []string
}

func (c unitCompiler) reads(change git.Change) bool { return path.Ext(change.Path) == c.extension }

func (c unitCompiler) judge(ctx context.Context, job *Job, files []*file, answers []Answer) error {
	var sides [2]map[string][]unit
	var group errgroup.Group
	group.SetLimit(max(c.atOnce, 1))
	for side, tree := range job.Trees {
		var paths []string
		for _, f := range files {
			if tree.Mode(f.Path) != 0 {
				paths = append(paths, f.Path)
			}
		}
		group.Go(func() (err error) {
			sides[side], err = c.compileTree(ctx, job.Pool, tree.Tree(), paths)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	differing := differingUnits(sides)
	markCancelling(sides, files, differing)
	for _, f := range files {
		for side, tree := range job.Trees {
			units, read := sides[side][f.Path]
			if !read && tree.Mode(f.Path) != 0 {
				f.cannotTell(answers, "the compiler does not read "+f.Path+" on this machine")
			}
			units = slices.DeleteFunc(slices.Clone(units), func(u unit) bool { return !differing[u.name] })
			for patch, pieces := range f.pieces {
				if touchesAny(job.Changes, pieces, textdiff.Side(side), units) {
					answers[patch].differs()
				}
			}
		}
	}
	return nil
}

func (c unitCompiler) compileTree(ctx context.Context, pool *checkout.Pool, tree git.Tree, paths []string) (map[string][]unit, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	borrowed, err := pool.Borrow(ctx, tree)
	if err != nil {
		return nil, err
	}
	defer borrowed.Release()
	return c.compile(ctx, borrowed, paths)
}

func differingUnits(sides [2]map[string][]unit) map[string]bool {
	byName := map[string]*[2][]unit{}
	for side, files := range sides {
		for _, units := range files {
			for _, u := range units {
				if byName[u.name] == nil {
					byName[u.name] = new([2][]unit)
				}
				byName[u.name][side] = append(byName[u.name][side], u)
			}
		}
	}
	differing := map[string]bool{}
	for name, both := range byName {
		switch old, fresh := both[0], both[1]; {
		case len(old) == 1 && len(fresh) == 1:
			differing[name] = old[0].source != fresh[0].source && (old[0].code == "" || old[0].code != fresh[0].code)
		case len(old)+len(fresh) == 1:
			differing[name] = !slices.Concat(old, fresh)[0].inert
		default:
			differing[name] = true
		}
	}
	return differing
}

// markCancelling adds the functions whose code may be the same only because their edit undoes another,
// in a constant or function that was folded into them. That other patch may yet be taken back.
func markCancelling(sides [2]map[string][]unit, files []*file, differing map[string]bool) {
	old, moved := map[string]unit{}, map[string]bool{}
	for _, u := range slices.Concat(slices.Collect(maps.Values(sides[textdiff.Old]))...) {
		if old[u.name] = u; differing[u.name] {
			moved[u.word] = true
		}
	}
	for _, f := range files {
		lines := textdiff.Lines(f.After)
		for _, u := range sides[textdiff.New][f.Path] {
			if was, paired := old[u.name]; !paired || differing[u.name] || was.source == u.source {
				continue
			}
			words := word.FindAllString(strings.Join(lines[min(u.first-1, len(lines)):min(u.last, len(lines))], ""), -1)
			differing[u.name] = slices.ContainsFunc(words, func(w string) bool { return moved[w] && w != u.word && !slices.Contains(u.calls, w) })
		}
	}
}

// touchesAny reports whether a piece has a line in one of the units, or stands for a gap inside it.
func touchesAny(changes []git.Change, pieces []Piece, side textdiff.Side, units []unit) bool {
	return slices.ContainsFunc(pieces, func(piece Piece) bool {
		lines := piece.Stretch(changes, side)
		return slices.ContainsFunc(units, func(u unit) bool { return lines.First <= u.last && u.first <= lines.Last })
	})
}

// nearestWith returns the nearest folder above a file that holds a manifest, or else the project's.
func nearestWith(files *git.Files, name, manifest string) string {
	dir := path.Dir(name)
	for dir != "." && path.Base(dir) != ".." && files.Mode(path.Join(dir, manifest)) == 0 {
		dir = path.Dir(dir)
	}
	return dir
}
