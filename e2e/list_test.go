package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/testkit"
)

// BenchmarkList sets the CPU time of pawl list over 1,000 builds against that over 100. One of each is damaged.
func BenchmarkList(b *testing.B) {
	journal, err := os.ReadFile("../internal/app/testdata/format1/build/journal.jsonl")
	if err != nil {
		b.Fatal(err)
	}
	lister := func(runs int) func() time.Duration {
		work, files := b.TempDir(), map[string]string{}
		for i := range runs {
			files[fmt.Sprintf(".home/pawl/runs/%010d/journal.jsonl", i)] = string(journal)
		}
		files[".home/pawl/runs/0000000007/journal.jsonl"] = string(journal[1:])
		testkit.Write(b, work, files)
		return func() time.Duration {
			list := exec.Command("pawl", "list", "--json")
			list.Env = userEnv(work)
			out, err := list.Output()
			if err != nil || bytes.Count(out, []byte(`"status":"done"`)) != runs-1 || bytes.Count(out, []byte(`"status":"damaged"`)) != 1 {
				b.Fatalf("%v: %.300s", err, out)
			}
			return list.ProcessState.UserTime() + list.ProcessState.SystemTime()
		}
	}
	listFew, listMany := lister(100), lister(1000)
	var few, many time.Duration
	for b.Loop() {
		few, many = few+listFew(), many+listMany()
	}
	b.ReportMetric(float64(many)/float64(few), "1000/100")
	b.ReportMetric(float64(many.Milliseconds())/float64(b.N), "cpu-ms/1000")
}
