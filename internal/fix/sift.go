package fix

import "slices"

// A misfit is items that sift left out together, and why.
type misfit[T any] struct {
	items []T
	why   string
}

// sift keeps as many items as hold together. It asks about all of them first, and halves a group that is
// objected to until it has asked limit questions. What it keeps is the last set that met no objection.
func sift[T any](items []T, limit int, object func([]T) (why string, err error)) (kept []T, left []misfit[T], err error) {
	groups := [][]T{items}
	for asked := 1; len(groups) > 0 && len(items) > 0; asked++ {
		group := groups[0]
		groups = groups[1:]
		why, err := object(slices.Concat(kept, group))
		switch {
		case err != nil:
			return nil, nil, err
		case why == "":
			kept = append(kept, group...)
		case len(group) > 1 && asked+len(groups)+2 <= limit:
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		default:
			left = append(left, misfit[T]{group, why})
		}
	}
	return kept, left, nil
}
