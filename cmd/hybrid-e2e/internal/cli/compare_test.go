package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// wantOutcome runs a command line and checks its status and what it printed on either stream.
func wantOutcome(t *testing.T, status int, text string, args ...string) {
	t.Helper()
	g := NewWithT(t)
	var out strings.Builder
	got := Run(t.Context(), args, Streams{In: strings.NewReader(""), Out: &out, Err: &out})
	g.Expect(got).To(Equal(status), "%+v", args)
	g.Expect(out.String()).To(ContainSubstring(text), "%+v", args)
}

func TestCompareExitStatuses(t *testing.T) {
	const passing = `{"schemaVersion": 1, "verdict": "pass", "specs": [{"name": "tcp", "state": "passed"}]}`
	save := func(text string) string {
		path := filepath.Join(t.TempDir(), "report.json")
		NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o644)).To(Succeed())
		return path
	}
	old, skipping := save(passing), save(strings.Replace(passing, "passed", "skipped", 1))
	wantOutcome(t, 0, "No regression", "compare", old, old)
	wantOutcome(t, 1, "Newly skipped (1)", "compare", old, skipping)
	wantOutcome(t, 1, `"kind": "newly-skipped"`, "compare", "--output", "json", old, skipping)
	wantOutcome(t, 1, "| Newly skipped | tcp |", "compare", "--output", "markdown", old, skipping)
	wantOutcome(t, 2, "not a format", "compare", "--output", "xml", old, old)
	wantOutcome(t, 2, "truncated", "compare", old, save(passing[:40]))
	wantOutcome(t, 2, "newer schema", "compare", save(`{"schemaVersion": 2}`), old)
	wantOutcome(t, 2, "share no spec", "compare", old, save(strings.Replace(passing, "tcp", "udp", 1)))
	wantOutcome(t, 2, "missing.json", "compare", old, "missing.json")
}

func TestHistoryExitStatuses(t *testing.T) {
	const failing = `{"schemaVersion": 1, "verdict": "fail", "run": {"started": "2026-03-04T05:06:07Z"}, "specs": [{"name": "tcp", "state": "failed"}]}`
	dir := t.TempDir()
	wantOutcome(t, 2, "no report.json", "history", dir)
	wantOutcome(t, 2, "missing", "history", filepath.Join(dir, "missing"))
	for name, text := range map[string]string{"report.json": failing, "report-cut.json": failing[:40]} {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)).To(Succeed())
	}
	wantOutcome(t, 0, "report-cut.json: it is truncated", "history", dir)
	for output, want := range map[string]string{"text": "Broken since", "json": `"state": "broken"`, "markdown": "### Broken since", "html": "<h3>Broken since"} {
		wantOutcome(t, 0, want, "history", "--output", output, dir)
	}
	wantOutcome(t, 2, "markdown or html", "history", "--output", "xml", dir)
}
