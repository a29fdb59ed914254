package cancel

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/cancel/service"
	"github.com/pawl/pawl/internal/run"
)

// The files under testdata/format1 are in format version 1. Never write them anew: every later
// version must read them as they are.
const (
	storedByModel = "0eacb48916"
	storedBySteps = "5f90ef5e2f"
)

func storedRuns(t *testing.T) run.Store {
	store := run.Store{Home: t.TempDir()}
	check(t, os.CopyFS(store.Home, os.DirFS("testdata/format1")))
	return store
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStoredRunsAreRead(t *testing.T) {
	store := storedRuns(t)
	for id, turns := range map[string]int{storedByModel: 3, storedBySteps: 0} {
		h, err := store.Read(id)
		check(t, err)
		r, err := View(h)
		check(t, err)
		if r.Status != run.Done || r.Reason != Completed || !r.Verified || r.Turns != turns || len(r.Steps) != 2 ||
			len(r.Approvals) != 1 || !r.Approvals[0].Approved || r.Writes[len(r.Writes)-1].Status != 303 {
			t.Fatalf("run %s reads as %+v", id, r)
		}
		for _, file := range []string{r.Receipt, r.Screenshot, r.Approvals[0].Screenshot} {
			_, err := os.Stat(file)
			check(t, err)
		}
	}
}

func TestStoredServiceFilesAreRead(t *testing.T) {
	gym, err := service.ReadFile("gym", "testdata/format1/service.yaml")
	check(t, err)
	if len(gym.Steps) != 8 || gym.AccountURL() != "https://gym.example/account" ||
		!slices.Contains(gym.Openable(), "https://gym.example/plans") || !gym.Rules().Owns("https://api.gym.example/a") {
		t.Errorf("it reads as %+v", gym)
	}
	learned, err := service.ReadFile("learned", "testdata/format1/runs/"+storedByModel+"/service.yaml")
	check(t, err)
	if len(learned.Steps) != 2 || learned.Steps[1].Click != "Continue" {
		t.Errorf("its steps are %v", learned.Steps)
	}
}

// A changed service stands in for a pawl that would now act or judge otherwise.
func TestReplaySaysWhereItFirstDiffers(t *testing.T) {
	for _, c := range []struct {
		run    string
		change func(*service.Service)
		want   string
	}{
		{storedBySteps, func(*service.Service) {}, ""},
		{storedBySteps, func(s *service.Service) { s.Steps[1].Click = "Stay" }, `move 2 was to click "Finish cancellation", and now is to click "Stay"`},
		{storedBySteps, func(s *service.Service) { s.Verify.Cancelled = []string{"Farewell"} }, "the run ended as completed"},
		{storedByModel, func(s *service.Service) { s.Goal = "Stay." }, "cancel/1: "},
	} {
		store := storedRuns(t)
		r, err := store.Open(c.run)
		check(t, err)
		var settings Settings
		check(t, r.Settings(&settings))
		c.change(&settings.Service)
		check(t, r.Append("settings", "", settings))
		scratch, err := store.Replay(r.History)
		check(t, err)
		difference, err := Replay(t.Context(), scratch)
		check(t, err)
		if !strings.HasPrefix(difference, c.want) || (difference == "") != (c.want == "") {
			t.Errorf("the difference is %q, want %q", difference, c.want)
		}
		check(t, scratch.Close())
		check(t, r.Close())
	}
}
