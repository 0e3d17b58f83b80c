package reports

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
)

func TestMetadataIsMergedOnlyUnderProw(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	t.Setenv("ARTIFACTS", dir)
	g.Expect(PublishToCI(sample.Healthy(1))).To(Succeed())
	wantFiles(t, dir)

	t.Setenv("JOB_NAME", "periodic")
	path := filepath.Join(dir, "metadata.json")
	g.Expect(os.WriteFile(path, []byte(`{"revision": "v1.36.1", "build": 12345678901234567890, "hybrid-e2e-focus": "stale"}`), 0o644)).To(Succeed())
	g.Expect(PublishToCI(sample.Healthy(1))).To(Succeed())
	wantInOrder(t, contentOf(t, path), `"build": 12345678901234567890`, `"hybrid-e2e-cni": "flannel v0.28.4"`,
		`"hybrid-e2e-notice": "The Windows nodes are Linux stand-ins`, `"hybrid-e2e-verdict": "pass"`, `"revision": "v1.36.1"`)
	stale, kept := documentAt(t, path)["hybrid-e2e-focus"]
	g.Expect(kept).To(BeFalse(), "the focus of an earlier run, %v, was kept", stale)

	for _, broken := range []string{`{"revision": `, `null`, `[]`} {
		g.Expect(os.WriteFile(path, []byte(broken), 0o644)).To(Succeed())
		err := PublishToCI(sample.Healthy(1))
		g.Expect(err).To(HaveOccurred(), broken)
		g.Expect(contentOf(t, path)).To(Equal(broken), broken)
	}
}

func TestJobSummaryIsAppended(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "summary")
	g.Expect(os.WriteFile(path, []byte("earlier\n"), 0o644)).To(Succeed())
	t.Setenv("GITHUB_STEP_SUMMARY", path)
	g.Expect(PublishToCI(sample.Cut(2, "<b>timeout"))).To(Succeed())
	wantInOrder(t, contentOf(t, path), "earlier\n## hybrid-e2e: fail", "stand-ins", "### error: node-isolated", "```text\nNew-NetFirewallRule",
		"| pod-to-pod | failed | 6 failed, 2 passed |", `from \ to`, "no answer: &lt;b&gt;timeout |", "| CNI | flannel v0.28.4 |")
}
