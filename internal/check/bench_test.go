//go:build unix

package check_test

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"
)

const findingsPerFile = 100

// writeLargeReport writes SARIF in which every finding has an edit.
func writeLargeReport(b *testing.B, count int) string {
	name := filepath.Join(b.TempDir(), "report.sarif")
	file := must(os.Create(name))
	defer file.Close()
	out := bufio.NewWriter(file)
	separator := `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "big"}}, "columnKind": "utf16CodeUnits", "results": [`
	for i := range count {
		artifact := fmt.Sprintf(`"artifactLocation": {"uri": "src/file%d.txt"}`, i/findingsPerFile)
		region := fmt.Sprintf(`{"startLine": %d, "startColumn": 6, "endColumn": 10}`, i%findingsPerFile+1)
		_, _ = fmt.Fprintf(out, `%s{"ruleId": "R%d", "level": "warning", "message": {"text": "The name word_%d is not as the house style has it"},
			"locations": [{"physicalLocation": {%s, "region": %s}}],
			"fixes": [{"artifactChanges": [{%[4]s, "replacements": [{"deletedRegion": %[5]s, "insertedContent": {"text": "name"}}]}]}]}`,
			separator, i%50, i, artifact, region)
		separator = ",\n"
	}
	if _, err := out.WriteString("]}]}"); err != nil || out.Flush() != nil {
		b.Fatal("cannot write the report")
	}
	return name
}

func usage() (cpu time.Duration, peakMB float64) {
	var self syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &self) // It fails only on bad arguments.
	peakMB = float64(self.Maxrss) / 1e3
	if runtime.GOOS == "darwin" {
		peakMB /= 1e3 // It counts bytes.
	}
	return time.Duration(self.Utime.Nano() + self.Stime.Nano()), peakMB
}

// BenchmarkLargeReport loads 10,000 findings and 100,000, and fails if the larger report takes over
// 12 times the CPU or the process over 300 MB.
func BenchmarkLargeReport(b *testing.B) {
	const small, large = 10_000, 100_000
	content := files{}
	for i := range large / findingsPerFile {
		content[fmt.Sprintf("src/file%d.txt", i)] = strings.Repeat(fmt.Sprintf("😀 é word in file %d\n", i), findingsPerFile)
	}
	p := open(b, content)
	reports := map[int]string{small: writeLargeReport(b, small), large: writeLargeReport(b, large)}
	spent := map[int]time.Duration{}
	load := func(count int) {
		debug.FreeOSMemory()
		before, _ := usage()
		findings, dropped, err := p.suite.ReadReport(reports[count], p.base, p.dir)
		after, _ := usage()
		if err != nil || len(findings) != count || len(dropped) > 0 || findings[count-1].Fix == nil {
			b.Fatalf("%d findings, %d dropped, %v", len(findings), len(dropped), err)
		}
		spent[count] += after - before
	}
	for b.Loop() {
		load(small)
		load(large)
	}
	_, peakMB := usage()
	ratio := float64(spent[large]) / float64(spent[small])
	b.ReportMetric(ratio, "cpu-ratio")
	b.ReportMetric(peakMB, "peak-MB")
	b.ReportMetric(spent[large].Seconds()/float64(b.N), "cpu-s/100k")
	if ratio > 12 || peakMB > 300 {
		b.Errorf("%.1f times the CPU, and %.0f MB", ratio, peakMB)
	}
}
