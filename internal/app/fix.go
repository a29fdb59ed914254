package app

import (
	"github.com/pawl/pawl/internal/fix"
	"github.com/pawl/pawl/internal/run"
)

func fixJob() job {
	return job{
		view: func(h *run.History) (run.View, error) { return fix.View(h) },
	}
}
