package collect

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/collecttest"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
)

const calicoPod = "calico-node-windows-abcde"

func brokenCluster(t *testing.T, more string) *collecttest.Server {
	t.Helper()
	objects, err := os.ReadFile("testdata/cluster.yaml")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	server := collecttest.New(t, string(objects)+more)
	server.Logs = map[string]string{calicoPod: "2026-01-01T12:00:00.123456789Z connecting with planted-password\n", "shop": "planted-log\n"}
	server.Denies = func(resource string) bool { return resource == "ipamblocks" }
	return server
}

func take(t *testing.T, kubeconfig string) (*diagnose.Snapshot, error) {
	t.Helper()
	target, err := cluster.Kubeconfig{Path: kubeconfig}.Connect()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return Take(t.Context(), target, Options{})
}

func mustTake(t *testing.T, server *collecttest.Server) *diagnose.Snapshot {
	t.Helper()
	snapshot, err := take(t, server.Kubeconfig)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return snapshot
}

func idsOf(snapshot *diagnose.Snapshot) (ids []string) {
	for _, finding := range diagnose.Findings(snapshot) {
		ids = append(ids, finding.ID)
	}
	return ids
}

func TestASnapshotHoldsWhatRulesNeed(t *testing.T) {
	g := NewWithT(t)
	snapshot := mustTake(t, brokenCluster(t, ""))
	got, want := idsOf(snapshot), []string{"calico-empty-api-host", "calico-strict-affinity", "calico-rbac-missing-verbs"}
	g.Expect(got).To(HaveExactElements(want))
	// A bundle is the snapshot, redacted once more, as JSON.
	read, err := redact.Object(snapshot)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(diagnose.Findings(read)).To(BeComparableTo(diagnose.Findings(snapshot)))
}

func TestNoSecretIsReadOrKeptAndNothingIsChanged(t *testing.T) {
	g := NewWithT(t)
	server := brokenCluster(t, "")
	snapshot := mustTake(t, server)
	encoded, err := json.Marshal(snapshot)
	g.Expect(err).NotTo(HaveOccurred())
	_, after, found := strings.Cut(string(encoded), "planted")
	NewWithT(t).Expect(found).To(BeFalse(), "planted%.20s", after)
	NewWithT(t).Expect(snapshot.Logs).To(HaveLen(1))
	for _, request := range server.Requests() {
		g.Expect(request).NotTo(ContainSubstring("secrets"))
		g.Expect(!strings.HasPrefix(request, "GET ") && !strings.Contains(request, "subjectaccessreviews")).To(BeFalse(), "sent %s", request)
	}
}

func TestListsArePagedAndLogsBounded(t *testing.T) {
	var pods, log strings.Builder
	for i := range pageSize + 1 {
		fmt.Fprintf(&pods, "- {apiVersion: v1, kind: Pod, metadata: {namespace: many, name: pod-%d}}\n", i)
	}
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range 10 * tailLines {
		fmt.Fprintf(&log, "%s line %d\n", start.Add(time.Duration(i)*time.Second).Format(time.RFC3339), i)
	}
	server := brokenCluster(t, pods.String())
	server.Logs[calicoPod] = log.String()

	snapshot := mustTake(t, server)
	got, want := len(snapshot.Pods), pageSize+4
	NewWithT(t).Expect(got).To(Equal(want))
	lines := snapshot.Logs[0].Lines
	NewWithT(t).Expect(len(lines)).To(BeNumerically("<=", 4*tailLines))
	NewWithT(t).Expect(lines[0]).To(And(HaveField("Text", "line 0"), HaveField("Time", BeTemporally("==", start))))
	NewWithT(t).Expect(lines[len(lines)-1].Text).To(Equal("line 9999"))
}

func TestWhatIsForbiddenIsNamedAndNotTakenForAbsent(t *testing.T) {
	server := brokenCluster(t, "")
	server.Forbids = func(path string) bool {
		return path == "/api/v1/pods" || slices.ContainsFunc([]string{"/ipamconfigs", "/kubeadm-config", "/log", "/subjectaccessreviews"},
			func(end string) bool { return strings.HasSuffix(path, end) })
	}
	snapshot := mustTake(t, server)
	var unread []string
	for _, part := range snapshot.Unread {
		if part.Forbidden {
			unread = append(unread, part.What)
		}
	}
	want := []string{
		"ConfigMap kube-system/kubeadm-config", "ipamconfigs.crd.projectcalico.org", "logs in namespace kube-system", "pods", "the permissions of service accounts",
	}
	NewWithT(t).Expect(unread).To(HaveExactElements(want))
	NewWithT(t).Expect(snapshot.Pods).To(HaveLen(1))
	NewWithT(t).Expect(snapshot.Listed).NotTo(ContainElement(diagnose.Pods))
	NewWithT(t).Expect(idsOf(snapshot)).To(HaveExactElements("calico-empty-api-host", "not-everything-read"))
}

func TestABadServerIsOneClearError(t *testing.T) {
	g := NewWithT(t)
	defer func(usual time.Duration) { greetingTimeout = usual }(greetingTimeout)
	usual := greetingTimeout
	for want, handler := range map[string]http.HandlerFunc{
		"no answer in":                   func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"refused the credentials":        func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"is not a Kubernetes API server": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"502 Bad Gateway":                func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
	} {
		if greetingTimeout = usual; want == "no answer in" {
			greetingTimeout = 50 * time.Millisecond
		}
		_, err := take(t, collecttest.Serve(t, handler))
		g.Expect(err).To(HaveOccurred())
		g.Expect(err.Error()).To(ContainSubstring(want))
	}
}

func TestTheTimeIsTheServers(t *testing.T) {
	g := NewWithT(t)
	server, serversTime := brokenCluster(t, ""), time.Now().Add(-3*time.Hour)
	snapshot, err := take(t, collecttest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Date", serversTime.UTC().Format(http.TimeFormat))
		server.ServeHTTP(w, r)
	})))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(snapshot.Taken.Sub(serversTime).Abs()).To(BeNumerically("<=", time.Minute))
}
