//go:build packaging

package packaging

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

func wantAll(t *testing.T, output labtest.Output, status int, parts ...string) {
	t.Helper()
	g := NewWithT(t)
	for _, part := range parts {
		g.Expect(output.Status).To(Equal(status), "%s", output)
		g.Expect(output.Stdout + output.Stderr).To(ContainSubstring(part))
	}
}

func TestQualifyRunsBothVersionsOfFlannel(t *testing.T) {
	g := NewWithT(t)
	lab, dir := labtest.Private(t), t.TempDir()
	command := []string{"qualify", "--provider", "lab", "--cni", "flannel", "--versions", "v0.28.4,v0.28.11", "--report-dir", dir}
	output := lab.Try(t, command...)
	wantAll(t, output, 0, "No regression", "The verdict was pass, and is pass", "CNI: flannel v0.28.4 -> flannel v0.28.11",
		"flannel-v0.28.4 is not qualified: its Windows nodes are stand-ins.", "flannel-v0.28.11 is not qualified: its Windows nodes are stand-ins.")
	t.Log(output.Stdout)
	for _, version := range []string{"v0.28.4", "v0.28.11"} {
		cell := filepath.Join(dir, "flannel-"+version)
		report := labtest.ReadReport(t, cell)
		want := result.CNI{Name: "flannel", Version: version, Mode: "vxlan"}
		g.Expect(report.Cluster.CNI).To(BeIdenticalTo(want))
		g.Expect(report.Cluster.KubeProxyMode).To(Equal("nftables"))
		g.Expect(report.Run.Profile).To(Equal("extended"))
		in(t, cell, nil, "ls", "junit_01.xml")
	}
	left, _ := filepath.Glob(filepath.Join(lab.Dir, "qualify-*"))
	g.Expect(left).To(BeNil(), "a lab is left in %s", left)
	wantAll(t, lab.Try(t, append(command, "--strict")...), 1, "cell 2 of 2, flannel-v0.28.11: keeping the result")
}

func TestQualifyFailsAVersionThatDoesNotStart(t *testing.T) {
	g := NewWithT(t)
	lab, dir := labtest.Private(t), t.TempDir()
	lab.Must(t, "lab", "up")
	stock, err := os.ReadFile(filepath.Join(lab.Dir, "hybrid-e2e-lab/programs/share/kube-flannel.yml"))
	g.Expect(err).NotTo(HaveOccurred())
	lab.Must(t, "lab", "down")
	candidate := filepath.Join(t.TempDir(), "kube-flannel.yml")
	stock = regexp.MustCompile(`flannel:v\S+`).ReplaceAll(stock, []byte("flannel:v0.28.11"))
	g.Expect(os.WriteFile(candidate, bytes.Replace(stock, []byte("--ip-masq"), []byte("--removed-flag"), 1), 0o600)).To(Succeed())

	output := lab.Try(t, "qualify", "--provider", "lab", "--cni", "flannel", "--versions", "v0.28.4,v0.28.11",
		"--manifest", "v0.28.11="+candidate, "--focus", "sandbox", "--report-dir", dir)
	t.Log(output.Stdout)
	wantAll(t, output, 1, "Regression", "Flannel v0.28.11 does not start", "container kube-flannel exited with status 2", "not defined: -removed-flag")
	cell := filepath.Join(dir, "flannel-v0.28.11")
	g.Expect(labtest.ReadReport(t, cell).Findings).NotTo(BeEmpty())
	in(t, cell, nil, "ls", "junit_01.xml", "bundle.tar.gz")
}

func TestCompareNamesWhatAFaultBrokeSinceASonobuoyRun(t *testing.T) {
	const fault = "calico-strict-affinity"
	lab, results := labtest.Private(t), t.TempDir()
	lab.Must(t, "lab", "up")

	path := filepath.Dir(labtest.Binary()) + string(os.PathListSeparator) + os.Getenv("PATH")
	in(t, checkout(t), []string{"PATH=" + path, "SONOBUOY_RESULTS_DIR=" + results}, "sh", "deploy/sonobuoy/run.sh", "--kubeconfig", lab.Kubeconfig(t))
	in(t, results, nil, "sh", "-ec", `tar -xzf "$(cat done)" ./junit_01.xml ./report.json`)
	healthy := filepath.Join(results, "report.json")
	wantAll(t, lab.Try(t, "compare", healthy, healthy), 0, "No regression")

	lab.Must(t, "lab", "inject", fault)
	faulted := lab.Run(t).Dir
	output := lab.Try(t, "compare", healthy, faulted)
	wantAll(t, output, 1, "New finding: "+fault, "Newly failing", "[sandbox]", "Newly blocked", result.StandInNotice)
	t.Log(output.Stdout)
	wantAll(t, lab.Try(t, "compare", faulted, healthy), 0, "Fixed")
}
