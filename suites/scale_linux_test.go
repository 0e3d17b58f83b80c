package suites

import (
	"context"
	"fmt"
	"io"
	"slices"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/bundle"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const deadNode = "node-00003"

// syntheticCluster has 30 pods on each node, a third of its nodes on Windows, two builds and three zones.
func syntheticCluster(nodes int) *diagnose.Snapshot {
	snapshot := &diagnose.Snapshot{Listed: []diagnose.Resource{diagnose.Nodes, diagnose.Pods}, Pods: make([]corev1.Pod, 0, 30*nodes)}
	for n := range nodes {
		node := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("node-%05d", n), Labels: map[string]string{
			corev1.LabelOSStable: []string{"windows", "linux", "linux"}[n%3], corev1.LabelTopologyZone: fmt.Sprint(n / 3 % 3),
			corev1.LabelWindowsBuild: []string{"10.0.20348", "10.0.26100"}[n%2],
		}}}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		snapshot.Nodes = append(snapshot.Nodes, node)
		for p := range 30 {
			snapshot.Pods = append(snapshot.Pods, corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: fmt.Sprint("web-", n, "-", p), Labels: map[string]string{"app": "web"}},
				Spec:       corev1.PodSpec{NodeName: node.Name, Containers: []corev1.Container{{Name: "web", Image: "registry.example/web:1"}}},
				Status: corev1.PodStatus{
					Phase: corev1.PodRunning, PodIP: fmt.Sprintf("10.%d.%d.%d", n/256, n%256, p),
					Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
				},
			})
		}
	}
	return snapshot
}

// plan gives every core spec the paths that it would have, and concludes them without traffic: one node's overlay is dead.
func plan(ctx context.Context, snapshot *diagnose.Snapshot) (specs []result.Spec, paths int) {
	var nodes []*corev1.Node
	for i := range snapshot.Nodes {
		nodes = append(nodes, &snapshot.Nodes[i])
	}
	env := &Env{Set: &fixtures.Set{Layout: fixtures.NewLayout(nodes, cluster.Scope{}, 0)}, Routed: true, Progress: reports.NewProgress(io.Discard)}
	var catalog Catalog
	core, _ := All().Select(Filter{})
	for _, spec := range core {
		catalog = append(catalog, &Spec{Key: spec.Key, Title: spec.Title, Windows: spec.Windows, After: spec.After, Run: concludeWithoutTraffic})
	}
	specs = NewRunner(env, catalog).Run(ctx, catalog)
	for _, spec := range specs {
		paths += len(spec.Paths)
	}
	return specs, paths
}

func concludeWithoutTraffic(ctx context.Context, t *T) {
	routes := t.Routes()
	switch stage := t.Spec.Stage; {
	case t.Spec.Check == result.CheckEveryBackend || stage == result.StageLoadBalancer || stage == result.StageIngress:
		routes = slices.Concat(t.PoolRoutes()...)
	case stage == result.StageClusterIP || stage == result.StageDNS || stage == result.StageNodePort:
		routes = t.ServiceRoutes()
	}
	t.Each(ctx, routes, func(p *Path) {
		p.Result.Target, p.Result.Attempts, p.Result.FirstSuccessSeconds = "10.244.100.100:8080", 3, new(0.004)
		p.Result.Repeat = `kubectl exec -n hybrid-e2e-abcdefgh client-linux-1000 -- /hybrid-e2e/agent/abcdefgh/agent.exe probe '{"kind":"http","address":"10.244.100.100:8080"}'`
		if p.Pass(); t.Spec.Stage == result.StagePod && p.Source != p.Target && p.Result.Involves(deadNode) {
			p.Fail(result.Timeout, "i/o timeout")
		}
	})
}

// BenchmarkScale reports the peak memory of the process, so run one size at a time.
func BenchmarkScale(b *testing.B) {
	for _, nodes := range []int{500, 5000} {
		b.Run(fmt.Sprint(nodes, "-nodes"), func(b *testing.B) {
			snapshot := syntheticCluster(nodes)
			for b.Loop() {
				specs, paths := plan(b.Context(), snapshot)
				snapshot.Run = &diagnose.Run{Specs: specs}
				report := &result.Report{SchemaVersion: result.SchemaVersion, Verdict: result.VerdictOf(specs), Specs: specs, Findings: diagnose.Findings(snapshot)}
				NewWithT(b).Expect(report.Findings).NotTo(BeEmpty())
				NewWithT(b).Expect(report.Findings[0].Nodes).To(HaveExactElements([]string{deadNode}))
				for i, node := range snapshot.Nodes {
					report.Cluster.Nodes = append(report.Cluster.Nodes, result.Node{Name: node.Name, OS: result.OS(cluster.OS(&snapshot.Nodes[i]))})
				}
				NewWithT(b).Expect(publish(b.TempDir(), report, snapshot)).To(Succeed())
				b.ReportMetric(float64(paths), "paths")
			}
			var usage syscall.Rusage
			NewWithT(b).Expect(syscall.Getrusage(syscall.RUSAGE_SELF, &usage)).To(Succeed())
			b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MB")
		})
	}
}

func publish(dir string, report *result.Report, snapshot *diagnose.Snapshot) error {
	folder, err := reports.OpenFolder(dir, "")
	if err != nil {
		return err
	}
	if _, err := folder.Write(report); err != nil {
		return err
	}
	if _, err := folder.WriteBundle(func(w io.Writer, stamp string) error { return bundle.WriteStamped(w, snapshot, stamp) }); err != nil {
		return err
	}
	return folder.Finish(reports.WriteSummary(io.Discard, report))
}
