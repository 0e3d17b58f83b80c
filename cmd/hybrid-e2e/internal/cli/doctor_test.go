package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/collecttest"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestDoctor(t *testing.T) {
	const (
		linux   = "- {apiVersion: v1, kind: Node, metadata: {name: linux-1, labels: {kubernetes.io/os: linux}}}\n"
		standIn = "- {apiVersion: v1, kind: Node, metadata: {name: windows-1, labels: {kubernetes.io/os: windows, hybrid-e2e/stand-in: 'true'}}}\n"
		loose   = "- {apiVersion: crd.projectcalico.org/v1, kind: IPAMConfig, metadata: {name: default}, spec: {}}\n"
	)
	healthy, broken := collecttest.New(t, linux+standIn).Kubeconfig, collecttest.New(t, linux+standIn+loose).Kubeconfig
	strict := collecttest.New(t, linux)
	strict.Forbids = func(path string) bool { return strings.HasSuffix(path, "/events") }
	folder := t.TempDir()
	archive, notes := filepath.Join(folder, "bundle.tar.gz"), filepath.Join(folder, "notes.txt")
	NewWithT(t).Expect(os.WriteFile(notes, []byte("mine"), 0o600)).To(Succeed())

	tests := []struct {
		name, kubeconfig string
		flags            []string
		status           int
		out, err         string
	}{
		{"healthy", healthy, nil, exit.OK, "No findings", result.StandInNotice},
		{"healthy as JSON", healthy, []string{"--output", "json"}, exit.OK, `"findings": []`, ""},
		{"broken", broken, []string{"--context", "test"}, exit.Failure, "kubectl --context test patch ipamconfigs", ""},
		{"no Windows node", strict.Kubeconfig, nil, exit.OK, "no-windows-node", "1 nodes (0 Windows)"},
		{"not allowed", strict.Kubeconfig, nil, exit.OK, "forbidden: events", ""},
		{"a bundle", broken, []string{"--bundle", archive}, exit.Failure, "calico-strict-affinity", "Wrote"},
		{"a bundle over a bundle", healthy, []string{"--bundle", archive}, exit.OK, "", "Wrote"},
		{"a bundle over another file", healthy, []string{"--bundle", notes}, exit.BadUsage, "", "choose another name"},
		{"a bundle in no folder", healthy, []string{"--bundle", filepath.Join(folder, "no", "b")}, exit.BadUsage, "", "folder does not exist"},
		{"a bad format", healthy, []string{"--output", "xml"}, exit.BadUsage, "", "text or json"},
		{"no kubeconfig", filepath.Join(folder, "missing"), nil, exit.BadUsage, "", "does not exist"},
		{"no API server", collecttest.Serve(t, http.NotFoundHandler()), nil, exit.CouldNotRun, "", "reaching the API server"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			g := NewWithT(t)
			var out, err strings.Builder
			status := Run(t.Context(), append([]string{"doctor", "--kubeconfig", test.kubeconfig}, test.flags...), Streams{Out: &out, Err: &err})
			g.Expect(status).To(Equal(test.status))
			g.Expect(out.String()).To(ContainSubstring(test.out))
			g.Expect(err.String()).To(ContainSubstring(test.err))
		})
	}
}
