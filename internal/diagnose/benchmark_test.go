package diagnose

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// largeCluster has 30 pods a node, and a third of its nodes on Windows. Every tenth pod there lacks a sandbox, each Windows
// node has a stray DaemonSet pod, and one node's pod traffic is dead.
func largeCluster(nodes int) *Snapshot {
	s := &Snapshot{Taken: time.Now(), Listed: []Resource{Nodes, Pods, DaemonSets, Services}, Run: &Run{Namespace: "hybrid-e2e-now"}}
	s.DaemonSets = []appsv1.DaemonSet{{ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: "kube-proxy"}}}
	ready := []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	spec := result.Spec{Stage: result.StagePod, Check: result.CheckTCP, State: result.Failed}
	for n := range nodes {
		name, os := fmt.Sprint("node-", n), []string{"windows", "linux", "linux"}[n%3]
		s.Nodes = append(s.Nodes, corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelOSStable: os}}})
		for p := range 30 {
			pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "app", Name: fmt.Sprint("pod-", n, "-", p)}, Spec: corev1.PodSpec{NodeName: name}}
			switch {
			case os == "windows" && p == 1:
				pod.Namespace, pod.Name, pod.Spec.HostNetwork = "kube-system", fmt.Sprint("kube-proxy-", n), true
				pod.OwnerReferences = []metav1.OwnerReference{{Kind: "DaemonSet", Name: "kube-proxy"}}
			case os == "windows" && p%10 == 0:
				s.Events = append(s.Events, corev1.Event{
					InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}, Reason: reasonSandboxFailed,
					Message: `Failed to create pod sandbox: plugin type="calico" failed (add): ` + []string{"global strict affinity should not be false", "gremlins"}[p/10%2],
				})
			default:
				pod.Status = corev1.PodStatus{PodIP: fmt.Sprintf("10.%d.%d.%d", n/256, n%256, p), Conditions: ready}
			}
			s.Pods = append(s.Pods, pod)
		}
		for step := 1; step <= 8; step++ {
			path := result.Path{From: name, To: fmt.Sprint("node-", (n+step)%nodes), Outcome: result.OK}
			if path.From == "node-7" || path.To == "node-7" {
				path.Outcome = result.Timeout
			}
			spec.Paths = append(spec.Paths, path)
		}
	}
	s.Run.Specs = []result.Spec{spec}
	return s
}

func BenchmarkFindings(b *testing.B) {
	for _, nodes := range []int{500, 5000} {
		s := largeCluster(nodes)
		b.Run(fmt.Sprintf("%d nodes and %d pods", nodes, len(s.Pods)), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				findings := Findings(s)
				NewWithT(b).Expect(findings).To(HaveLen(4))
			}
		})
	}
}
