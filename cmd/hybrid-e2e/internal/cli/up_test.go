package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/builder"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

func TestUpAndDownWithNothingToMake(t *testing.T) {
	g := NewWithT(t)
	t.Chdir("../../../../examples")
	t.Setenv(builder.StateDirVariable, t.TempDir())
	t.Setenv("AZURE_SUBSCRIPTION_ID", "")
	// No docker or PowerShell can be found.
	t.Setenv("PATH", t.TempDir())
	offline := filepath.Join(t.TempDir(), "offline.yaml")
	const text = "{apiVersion: hybrid-e2e/v1, provider: kind, cni: {manifests: [absent.yaml]}, metallb: {disabled: true}, traefik: {disabled: true},\n" +
		"downloads: {unchecked: true}}"
	g.Expect(os.WriteFile(offline, []byte(text), 0o600)).To(Succeed())
	for _, test := range []struct {
		args   string
		status int
		says   string
	}{
		{"up --config azure.yaml --dry-run", exit.OK, "+ resource group"},
		{"up --config hyperv.yaml --dry-run --windows 3 --windows-version 2025", exit.OK, "iis:windowsservercore-ltsc2025 on windows-3"},
		{"up --config kind.yaml --dry-run --cni antrea", exit.OK, "Install Antrea v2.7.0"},
		{"up --check --config " + offline, exit.BadUsage, "- the manifest of Calico v3.32.1 is not at hand"},
		{"up --config azure.yaml --dry-run --linux 1 --windows 3", exit.BadUsage, "needs 3 Linux nodes for Typha"},
		{"up --config azure.yaml --dry-run --cni-version 3.31.0", exit.OK, "warning: Calico v3.31.0 is tested up to Kubernetes 1.35"},
		{"run --provider kind --report-dir " + t.TempDir(), exit.BadUsage, "none is listed"},
		{"lab up --cni antrea", exit.BadUsage, "choose from flannel and calico"},
		{"up --provider kind", exit.BadUsage, "Docker"},
		{"up --provider hyperv", exit.BadUsage, "prerequisites are missing"},
		{"up", exit.BadUsage, "no provider is named"},
		{"up --provider existing", exit.BadUsage, "choose from lab, kind, hyperv, azure"},
		{"up --config absent.yaml", exit.BadUsage, "absent.yaml"},
		{"up --provider kind --config azure.yaml", exit.BadUsage, "azure.yaml:3: provider"},
		{"up --config azure.yaml --containerd-version 1.7.28", exit.BadUsage, "needs containerd 2.2"},
		{"up --config lab.yaml --kubernetes-version 1.35.0", exit.BadUsage, "the lab has no setting kubernetes.version"},
		{"down --provider kind --name ../other", exit.BadUsage, "name:"},
		{"down --provider azure", exit.OK, "There is no azure cluster named hybrid-e2e"},
	} {
		var said strings.Builder
		status := Run(t.Context(), strings.Fields(test.args), Streams{Out: &said, Err: &said})
		g.Expect(status).To(Equal(test.status), test.args)
		g.Expect(said.String()).To(ContainSubstring(test.says), test.args)
	}
	left, _ := filepath.Glob(os.Getenv(builder.StateDirVariable) + "/*/*/*")
	g.Expect(left).To(BeEmpty(), "%+v", left)
}
