//go:build lab && full

package lab_test

import (
	"cmp"
	"os"
	"os/exec"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// remains is what a run could leak into the cluster, onto its nodes or onto this machine.
func remains(t *testing.T, lab labtest.Lab, temporary string) []string {
	files, _ := os.ReadDir(temporary)
	found := []string{
		lab.Shell(t, "kubectl get namespaces,pods,services,ingresses -A -o name"),
		// A kubelet makes its Lease some seconds after its node is Ready.
		lab.Shell(t, "kubectl get leases -A -o name --field-selector metadata.namespace!=kube-node-lease"),
		strconv.Itoa(len(files)) + " temporary files",
		strconv.Itoa(len(processesNaming("/agent.exe"))) + " agents",
		lab.Must(t, "lab", "exec", "outside", "--", "sh", "-c", "ls -d /tmp/hybrid-e2e-????????/*/agent.exe 2>/dev/null || true"),
	}
	for _, node := range []string{"linux-1", "linux-2", "windows-1", "windows-2"} {
		found = append(found, node+" links: "+lab.Must(t, "lab", "exec", node, "--", "sh", "-c", "busybox ip -o link | grep -c veth || true"))
	}
	return found
}

func TestSoakWithOneCoreBusy(t *testing.T) {
	lab, g, temporary := labtest.Shared(t), NewWithT(t), t.TempDir()
	runs, err := strconv.Atoi(cmp.Or(os.Getenv("HYBRID_E2E_SOAK_RUNS"), "50"))
	g.Expect(err).NotTo(HaveOccurred())
	busy := exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")
	g.Expect(busy.Start()).To(Succeed())
	t.Cleanup(func() { _ = busy.Wait() })
	t.Setenv("TMPDIR", temporary)

	before := remains(t, lab, temporary)
	for i := range runs {
		run := lab.Run(t, "--strict")
		expectCleanPass(t, run)
		t.Logf("run %d passed in %.1f s", i+1, run.Report.Run.Seconds)
	}
	g.Eventually(func() []string { return remains(t, lab, temporary) }, "2m", "2s").Should(Equal(before))
}
