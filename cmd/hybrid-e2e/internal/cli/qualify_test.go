package cli

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab"
)

func TestQualifyChecksItsInputBeforeMakingAnything(t *testing.T) {
	t.Setenv(lab.DirVariable, t.TempDir())
	dir := filepath.Join(t.TempDir(), "reports")
	with := func(args ...string) []string {
		return append([]string{"qualify", "--dry-run", "--report-dir", dir, "--provider", "lab", "--cni", "flannel", "--versions", "v0.28.4"}, args...)
	}
	wantOutcome(t, 0, "  flannel-v0.28.4\n  flannel-v0.28.11\n", with("--versions", "v0.28.11", "--", "--repeat", "2")...)
	wantOutcome(t, 0, "flannel-v0.28.4_kubernetes-v1.36.1\n", with("--provider", "kind", "--kubernetes-versions", "v1.35.0,v1.36.1")...)
	for want, args := range map[string][]string{
		"refuses the existing provider": {"--provider", "existing"},
		"runs only flannel and calico":  {"--cni", "antrea", "--provider", "lab"},
		"the lab has no Flannel":        {"--versions", "v0.27.0"},
		"reading cni.manifests":         {"--manifest", "v0.28.4=absent.yaml"},
		"the lab has no setting":        {"--windows-versions", "2025"},
		"not a release":                 {"--versions", "latest"},
		"separate versions by commas":   {"v0.28.11"},
		"version=file":                  {"--manifest", "rc.yaml"},
		"not a capability":              {"--not-applicable", "everything"},
		"missing closing )":             {"--focus", "("},
		"unknown flag: --frobnicate":    {"--", "--frobnicate"},
		"--kubeconfig cannot be handed": {"--", "--kubeconfig", "mine"},
	} {
		wantOutcome(t, 2, want, with(args...)...)
	}
	_, err := os.Stat(dir)
	NewWithT(t).Expect(err).To(HaveOccurred(), "the report folder was made")
}
