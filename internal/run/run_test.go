package run

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// written returns the journal of a closed run with a few records.
func written(t testing.TB) (Store, string, []byte) {
	store := Store{Home: t.TempDir()}
	r := must(store.Create("fix", "", map[string]int{"jobs": 2}))
	if err := errors.Join(r.Append("note", "a", "one"), r.Append("note", "b", "two"), r.SetStatus(Done, "", nil), r.Close()); err != nil {
		t.Fatal(err)
	}
	return store, r.ID, must(os.ReadFile(filepath.Join(r.Dir, journalFile)))
}

func TestEveryChangedByteIsNoticed(t *testing.T) {
	_, _, journal := written(t)
	// Without its last byte, the last record counts as torn.
	for i := range len(journal) - 1 {
		edited := bytes.Clone(journal)
		edited[i] ^= 1
		if _, err := parseJournal("journal", edited); err == nil {
			t.Fatalf("a change to byte %d went unnoticed", i)
		}
	}
}

func TestADroppedOrMovedRecordIsNoticed(t *testing.T) {
	_, _, journal := written(t)
	l := bytes.SplitAfter(journal, []byte("\n"))
	for _, lines := range [][][]byte{{l[0], l[1], l[3]}, {l[0], l[1], l[3], l[2]}, l[1:]} {
		if _, err := parseJournal("journal", bytes.Join(lines, nil)); err == nil {
			t.Errorf("accepted:\n%s", bytes.Join(lines, nil))
		}
	}
}

func TestATornRecordIsDroppedAndWrittenOver(t *testing.T) {
	store, id, journal := written(t)
	if err := os.WriteFile(filepath.Join(store.runsDir(), id, journalFile), journal[:len(journal)-5], 0o600); err != nil {
		t.Fatal(err)
	}
	r := must(store.Open(id[:4]))
	if status := r.State().Status; status != Interrupted {
		t.Errorf("the run is %s", status)
	}
	if err := errors.Join(r.Append("note", "c", "three"), r.Close()); err != nil {
		t.Fatal(err)
	}
	if notes := must(All[string](must(store.Read(id)), "note")); strings.Join(notes, " ") != "one two three" {
		t.Errorf("the notes are %q", notes)
	}
}

func TestOnceRecordsAResultButNoFailure(t *testing.T) {
	store, id, _ := written(t)
	r := must(store.Open(id))
	defer r.Close()
	large := strings.Repeat("x", 2*maxInlineBytes)
	if _, err := Once(r, "work", "", func() (string, error) { return "", context.Canceled }); err == nil {
		t.Fatal("the failure was lost")
	}
	for _, offered := range []string{large, "later"} {
		if got := must(Once(r, "work", "", func() (string, error) { return offered, nil })); got != large {
			t.Errorf("got %.10q", got)
		}
	}
	blob := must(filepath.Glob(filepath.Join(r.Dir, "blobs", "*")))[0]
	if err := os.WriteFile(blob, []byte(`"edited"`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Find("work", "", new(string)); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("an edited blob gave %v", err)
	}
}

func TestOneProcessHasARunUntilItIsAborted(t *testing.T) {
	store := Store{Home: t.TempDir()}
	r := must(store.Create("fix", "", nil))
	if _, err := store.Open(r.ID); !errors.Is(err, ErrBusy) {
		t.Errorf("opening a live run gave %v", err)
	}
	if err := store.Remove(r.ID); !errors.Is(err, ErrBusy) {
		t.Errorf("removing a live run gave %v", err)
	}
	if status := must(store.Read(r.ID)).State().Status; status != Running {
		t.Errorf("a live run is %s", status)
	}
	if mode := must(os.Stat(r.Dir)).Mode().Perm(); mode != 0o700 {
		t.Errorf("the run's folder has the mode %o", mode)
	}
	ctx, stop := r.UntilAborted(t.Context())
	defer stop()
	context.AfterFunc(ctx, func() { _ = r.Close() })
	defer must(store.Seize(t.Context(), r.ID)).Close()
	if !errors.Is(context.Cause(ctx), ErrAborted) {
		t.Errorf("the run ended with %v", context.Cause(ctx))
	}
}

func TestAnUnknownPriceMakesTheCostUnknown(t *testing.T) {
	r := must(Store{Home: t.TempDir()}.Create("fix", "", nil))
	defer r.Close()
	priced := Usage{ModelCalls: 1, CostUSD: new(0.5)}
	if err := errors.Join(r.AddUsage("a", priced), r.AddUsage("a", priced)); err != nil || *r.State().Usage.CostUSD != 0.5 {
		t.Fatalf("one call told twice costs %v, %v", *r.State().Usage.CostUSD, err)
	}
	if err := r.AddUsage("b", Usage{ModelCalls: 1}); err != nil || r.State().Usage.CostUSD != nil || r.State().Usage.ModelCalls != 2 {
		t.Errorf("the usage is %+v, %v", r.State().Usage, err)
	}
}

func FuzzParseJournal(f *testing.F) {
	_, _, journal := written(f)
	f.Add(journal)
	f.Add([]byte("{}\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		intact, err := parseJournal("journal", content)
		if err == nil && int(intact.size) != bytes.LastIndexByte(content, '\n')+1 {
			t.Errorf("%d bytes were read, and whole lines after them were skipped", intact.size)
		}
	})
}

func TestARemovalThatWasCutShortIsFinishedLater(t *testing.T) {
	store := Store{Home: t.TempDir(), Release: func(State) error { return errors.New("killed") }}
	r := must(store.Create("fix", "/project", nil))
	if err := errors.Join(r.Close(), store.Remove(r.ID)); err == nil || len(must(store.List())) > 0 {
		t.Fatalf("the run is still listed, or removing it gave %v", err)
	}
	var released []string
	store.Release = func(state State) error {
		released = append(released, state.ID+state.Project)
		return nil
	}
	if err := errors.Join(store.Sweep(), store.Sweep()); err != nil || len(released) != 1 || released[0] != r.ID+"/project" {
		t.Errorf("released %q, with %v", released, err)
	}
}

func TestARunThatDiedWritingFilesSaysSo(t *testing.T) {
	store := Store{Home: t.TempDir()}
	for _, underWay := range []bool{true, false} {
		r := must(store.Create("fix", "", nil))
		if err := errors.Join(r.WritingFiles(true), r.WritingFiles(underWay), r.Close()); err != nil {
			t.Fatal(err)
		}
		if state := must(store.Read(r.ID)).State(); state.Status != Interrupted || (state.LastError != "") != underWay {
			t.Errorf("with writing under way %v: %+v", underWay, state)
		}
	}
}
