package reports

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hybrid-e2e/hybrid-e2e/internal/require"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
)

func TestMetadataIsMergedOnlyUnderProw(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("ARTIFACTS", dir)
	require.OK(t, PublishToCI(sample.Healthy(1)))
	wantFiles(t, dir)

	t.Setenv("JOB_NAME", "periodic")
	path := filepath.Join(dir, "metadata.json")
	require.OK(t, os.WriteFile(path, []byte(`{"revision": "v1.36.1", "build": 12345678901234567890, "hybrid-e2e-focus": "stale"}`), 0o644))
	require.OK(t, PublishToCI(sample.Healthy(1)))
	wantInOrder(t, contentOf(t, path), `"build": 12345678901234567890`, `"hybrid-e2e-cni": "flannel v0.28.4"`,
		`"hybrid-e2e-notice": "The Windows nodes are Linux stand-ins`, `"hybrid-e2e-verdict": "pass"`, `"revision": "v1.36.1"`)
	if stale, kept := documentAt(t, path)["hybrid-e2e-focus"]; kept {
		t.Errorf("the focus of an earlier run, %v, was kept", stale)
	}

	for _, broken := range []string{`{"revision": `, `null`, `[]`} {
		require.OK(t, os.WriteFile(path, []byte(broken), 0o644))
		if err := PublishToCI(sample.Healthy(1)); err == nil || contentOf(t, path) != broken {
			t.Errorf("%s was not left alone with an error: %v", broken, err)
		}
	}
}

func TestJobSummaryIsAppended(t *testing.T) {
	path := filepath.Join(t.TempDir(), "summary")
	require.OK(t, os.WriteFile(path, []byte("earlier\n"), 0o644))
	t.Setenv("GITHUB_STEP_SUMMARY", path)
	require.OK(t, PublishToCI(sample.Cut(2, "<b>timeout")))
	wantInOrder(t, contentOf(t, path), "earlier\n## hybrid-e2e: fail", "stand-ins", "### error: node-isolated", "```text\nNew-NetFirewallRule",
		"| pod-to-pod | failed | 6 failed, 2 passed |", `from \ to`, "no answer: &lt;b&gt;timeout |", "| CNI | flannel v0.28.4 |")
}
