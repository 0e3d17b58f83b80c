package windowsstate

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// apiServer answers for one Windows node, whose pod comes to status.
type apiServer struct {
	status      corev1.PodStatus
	forbid      bool
	queriesWork bool
	onGetPod    func()

	mutex     sync.Mutex
	namespace *corev1.Namespace
	pod       corev1.Pod
	attempts  int
	requests  int
}

const kubeletLog = "E0304 04:00:00.000001 1 a.go:1] an hour ago\nE0304 05:00:00.000001 1 a.go:1] token=planted source-vip flag not set\n"

func (a *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.requests++
	w.Header().Set("Content-Type", "application/json")
	refuse := func(message string) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Forbidden","code":403,"message":%q}`, message)
	}
	switch request := r.Method + " " + strings.TrimPrefix(r.URL.Path, "/api/v1/"); {
	case a.forbid:
		refuse("not for you")
	case request == "POST namespaces":
		_ = json.NewDecoder(r.Body).Decode(&a.namespace)
		fmt.Fprint(w, "{}")
	case request == "DELETE namespaces/hybrid-e2e-r1-state":
		a.namespace.DeletionTimestamp = new(metav1.Now())
		fmt.Fprint(w, "{}")
	case request == "POST namespaces/hybrid-e2e-r1-state/pods":
		if a.attempts++; a.attempts == 1 && a.status.Phase == corev1.PodSucceeded {
			refuse("error looking up service account hybrid-e2e-r1-state/default")
			return
		}
		_ = json.NewDecoder(r.Body).Decode(&a.pod)
		fmt.Fprint(w, "{}")
	case strings.HasSuffix(request, "/pods/windows-state-1"):
		if a.onGetPod != nil {
			a.onGetPod()
		}
		_ = json.NewEncoder(w).Encode(corev1.Pod{Status: a.status})
	case strings.HasSuffix(request, "/pods/windows-state-1/log"):
		fmt.Fprint(w, part(`{"cniConfigs": [{"path": "0-nat.conf", "text": "{\"type\": \"nat\", \"password\": \"planted\"}"}], "complete": ["cniConfigs"]}`))
	case request == "GET nodes/win-1/proxy/logs/" && !a.queriesWork:
		fmt.Fprint(w, "<pre>\n<a href=\"kubelet/\">kubelet/</a>\n</pre>\n")
	case request == "GET nodes/win-1/proxy/logs/" && r.URL.Query().Get("query") == "kubelet":
		fmt.Fprint(w, "3/4/2025 5:00:00 AM  0 Information  source-vip flag\r\n                                    not set\r\n")
	case request == "GET nodes/win-1/proxy/logs/":
		fmt.Fprint(w, "\nlog not found for it\n")
	case request == "GET nodes/win-1/proxy/logs/kubelet/kubelet.log":
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(strings.Repeat(strings.Repeat(" ", 7)+"\n", logBytes)+kubeletLog))
	default:
		http.NotFound(w, r)
	}
}

func windowsNode() corev1.Node {
	return corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "win-1", Labels: map[string]string{corev1.LabelOSStable: "windows"}},
		Status:     corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{ContainerRuntimeVersion: "containerd://1.7.2"}},
	}
}

func add(ctx context.Context, t *testing.T, api *apiServer, node corev1.Node, timeout time.Duration) (*diagnose.Snapshot, error) {
	t.Helper()
	g := NewWithT(t)
	server := httptest.NewServer(api)
	defer server.Close()
	target, err := cluster.New(&rest.Config{Host: server.URL, ContentConfig: rest.ContentConfig{ContentType: "application/json"}}, "test")
	g.Expect(err).NotTo(HaveOccurred())
	snapshot := &diagnose.Snapshot{Taken: time.Date(2025, 3, 4, 5, 0, 0, 0, time.UTC), Nodes: []corev1.Node{node, {}}}
	err = Add(ctx, target, snapshot, Options{RunID: "r1", Timeout: timeout, Progress: io.Discard})
	g.Expect(api.namespace != nil && api.namespace.DeletionTimestamp == nil).To(BeFalse(), "the namespace was left behind")
	return snapshot, err
}

func TestStateAndLogsReachTheFindings(t *testing.T) {
	g := NewWithT(t)
	for _, queriesWork := range []bool{true, false} {
		api := &apiServer{status: corev1.PodStatus{Phase: corev1.PodSucceeded}, queriesWork: queriesWork}
		snapshot, err := add(t.Context(), t, api, windowsNode(), time.Minute)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(snapshot.Unread).To(BeEmpty())
		g.Expect(snapshot.Logs).To(HaveLen(1))
		findings := diagnose.Findings(snapshot)
		for _, id := range []string{"containerd-nat-conf-shadows-cni", "source-vip-missing"} {
			g.Expect(slices.ContainsFunc(findings, func(f result.Finding) bool { return f.ID == id && slices.Equal(f.Nodes, []string{"win-1"}) })).To(BeTrue(), "no %s in %+v", id, findings)
		}
		g.Expect(fmt.Sprint(snapshot.Windows, snapshot.Logs)).NotTo(ContainSubstring("planted"))
		first := snapshot.Logs[0].Lines[0]
		g.Expect(!queriesWork && snapshot.Taken.Sub(first.Time) != time.Hour).To(BeFalse(), "the first line is %+v", first)
		spec := api.pod.Spec
		if !*spec.SecurityContext.WindowsOptions.HostProcess || !spec.HostNetwork || spec.NodeName != "win-1" || *spec.AutomountServiceAccountToken ||
			api.namespace.Labels["pod-security.kubernetes.io/enforce"] != "privileged" || api.namespace.Labels[cluster.RunLabel] != "r1" {
			t.Errorf("made %+v in %+v", spec, api.namespace)
		}
	}
}

func TestWhatCannotBeReadIsListedWithItsReason(t *testing.T) {
	g := NewWithT(t)
	pulling := corev1.PodStatus{Phase: corev1.PodPending, ContainerStatuses: []corev1.ContainerStatus{
		{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}},
	}}
	standIn, docker := windowsNode(), windowsNode()
	standIn.Labels[cluster.StandInLabel], docker.Status.NodeInfo.ContainerRuntimeVersion = "true", "docker://20.10.9"
	for want, test := range map[string]struct {
		api  *apiServer
		node corev1.Node
	}{
		"Linux stand-in":          {&apiServer{}, standIn},
		"needs containerd 1.6":    {&apiServer{}, docker},
		"not for you":             {&apiServer{forbid: true}, windowsNode()},
		"start: ImagePullBackOff": {&apiServer{status: pulling}, windowsNode()},
		"still pending":           {&apiServer{}, windowsNode()},
	} {
		snapshot, err := add(t.Context(), t, test.api, test.node, 600*time.Millisecond)
		g.Expect(err).NotTo(HaveOccurred(), want)
		g.Expect(snapshot.Windows).To(BeEmpty(), want)
		g.Expect(fmt.Sprint(snapshot.Unread)).To(ContainSubstring(want), want)
		g.Expect(want == "Linux stand-in" && test.api.requests > 0).To(BeFalse(), "a stand-in was asked")
	}
}

func TestAScriptThatHangsGivesWhatItHas(t *testing.T) {
	g := NewWithT(t)
	snapshot, err := add(t.Context(), t, &apiServer{status: corev1.PodStatus{Phase: corev1.PodRunning}}, windowsNode(), time.Second)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(snapshot.Windows).To(HaveLen(1))
	g.Expect(snapshot.Windows[0].CNIConfigs).To(HaveLen(1))
	g.Expect(fmt.Sprint(snapshot.Windows[0].Problems)).To(ContainSubstring("not finished"))
}

func TestAnInterruptRemovesTheNamespace(t *testing.T) {
	g := NewWithT(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	api := &apiServer{onGetPod: cancel}
	_, err := add(ctx, t, api, windowsNode(), time.Minute)
	g.Expect(err).To(MatchError(context.Canceled))
	g.Expect(api.namespace).NotTo(BeNil())
}
