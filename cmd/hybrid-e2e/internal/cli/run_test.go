package cli

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

func runCommandLine(t *testing.T, args ...string) (status int, output string) {
	t.Helper()
	for _, name := range []string{"KUBERNETES_SERVICE_HOST", "GINKGO_FOCUS", "GINKGO_SKIP"} {
		t.Setenv(name, "")
	}
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "absent"))
	var out bytes.Buffer
	status = Run(t.Context(), args, Streams{In: strings.NewReader(""), Out: &out, Err: &out})
	return status, out.String()
}

func fileHolding(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func kubeconfigText(server string) string {
	return fmt.Sprintf("clusters:\n- name: c\n  cluster:\n    server: %s\ncontexts:\n- name: test\n  context: {cluster: c}\ncurrent-context: test\n", server)
}

func TestRunRefusesBadInputAndLeavesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) }))
	defer server.Close()
	good := "--kubeconfig=" + fileHolding(t, kubeconfigText(server.URL))
	for want, args := range map[string][]string{
		"no cluster is set":        {},
		"does not exist":           {"--kubeconfig=" + filepath.Join(t.TempDir(), "missing")},
		"reading the kubeconfig":   {"--kubeconfig=" + fileHolding(t, "clusters: [")},
		`"other"`:                  {good, "--context=other"},
		"not a regular expression": {good, "--focus=(windows"},
		"select no spec":           {good, "--focus=solaris"},
		"label filter":             {good, "--label-filter=a &&"},
		"cannot be required":       {good, "--require=loadbalancers"},
		"none of local":            {good, "--outside=bastion"},
		"no password":              {good, "--outside=ssh://me:hunter2@host"},
		"no wait named":            {good, "--wait=sandbx=1m"},
		"not the name of an image": {good, "--iis-image=Not An Image"},
		"not a CIDR":               {good, "--lb-source-range=192.0.2.1"},
		"image repository list":    {good, "--kube-test-repo-list=" + fileHolding(t, "[")},
		"makes its own":            {good, "--provider=lab"},
		"not a provider":           {"--provider=gce"},
		"unknown flag":             {good, "--focsu=windows"},
		"report folder":            {good, "--report-dir=" + filepath.Join(fileHolding(t, ""), "reports")},
	} {
		t.Run(want, func(t *testing.T) {
			g := NewWithT(t)
			reports := filepath.Join(t.TempDir(), "reports")
			status, output := runCommandLine(t, append([]string{"run", "--report-dir", reports}, args...)...)
			g.Expect(status).To(Equal(2), "%s", output)
			g.Expect(output).To(ContainSubstring(want))
			g.Expect(output).NotTo(ContainSubstring("hunter2"))
			_, err := os.Stat(reports)
			g.Expect(err).To(HaveOccurred(), "the report folder was made")
		})
	}
}

func TestRunReportsAFailedSetUpAsAJUnitCase(t *testing.T) {
	answering := func(status int, body string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }))
		t.Cleanup(server.Close)
		return server.URL
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	for want, server := range map[string]string{
		"cannot reach the API server":     closed.URL,
		"does not accept the credentials": answering(http.StatusUnauthorized, ""),
		"does not answer as a Kubernetes": answering(http.StatusOK, "<html>"),
		"doctor` still works":             answering(http.StatusOK, `{"gitVersion":"v1.21.3-eks-1"}`),
	} {
		t.Run(want, func(t *testing.T) {
			g := NewWithT(t)
			// As Windows PowerShell's > saves it.
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(kubeconfigText(server), "\n", "\r\n"))
			reports := t.TempDir()
			t.Setenv("ARTIFACTS", reports)
			t.Setenv("JOB_NAME", "periodic")
			status, output := runCommandLine(t, "run", "--kubeconfig", fileHolding(t, saved))
			metadata, _ := os.ReadFile(filepath.Join(reports, "metadata.json"))
			g.Expect(bytes.Contains(metadata, []byte("error"))).To(BeTrue(), "Prow's metadata is %q", metadata)
			junit, _ := os.ReadFile(filepath.Join(reports, "junit_01.xml"))
			g.Expect(status).To(Equal(3), "%s", output)
			g.Expect(strings.Join(strings.Fields(output), " ")).To(ContainSubstring(want))
			g.Expect(bytes.Contains(junit, []byte(want))).To(BeTrue(), "status %d: %s\n%s", status, output, junit)
		})
	}
}

func TestListFollowsTheVariablesOfJobs(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("KUBE_TEST_REPO_LIST", fileHolding(t, "promoterE2eRegistry: mirror.example/e2e\n"))
	status, output := runCommandLine(t, "list", "images")
	g.Expect(status).To(Equal(0), "%s", output)
	g.Expect(output).To(HavePrefix("mirror.example/e2e/agnhost:"))
	t.Setenv("GINKGO_FOCUS", `\[sig-windows\].*ingress`)
	t.Setenv("GINKGO_SKIP", "path rule")
	var out bytes.Buffer
	Run(t.Context(), []string{"list", "specs"}, Streams{Out: &out, Err: &out})
	listed := out.String()
	g.Expect(listed).To(ContainSubstring("host rule"))
	g.Expect(listed).NotTo(ContainSubstring("path rule"))
	g.Expect(listed).NotTo(ContainSubstring("[dns]"))
}
