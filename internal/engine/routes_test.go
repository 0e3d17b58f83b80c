package engine

import (
	"context"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// envOf has that many ready nodes of each system, named linux-0, windows-0 and so on, and no client.
func envOf(each int, build string) *Env {
	var nodes []*corev1.Node
	for _, os := range fixtures.Systems {
		for i := range each {
			nodes = append(nodes, &corev1.Node{
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(os, "-", i), Labels: map[string]string{corev1.LabelOSStable: string(os), corev1.LabelWindowsBuild: build}},
				Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
			})
		}
	}
	return &Env{Set: &fixtures.Set{Layout: fixtures.NewLayout(nodes, cluster.Scope{}, 0)}}
}

func TestScenesDoNotGrowWithTheCluster(t *testing.T) {
	g := NewWithT(t)
	run := &T{Env: envOf(500, "10.0.20348"), Spec: &Spec{Key: Key{Direction: On(result.Windows)}}}
	for _, plan := range []routePlan{ToOneNode, AcrossToOneNode, WithinOneNode, WithinEachNode, ToNamedTarget("service")} {
		routes := plan(run)
		g.Expect(routes).NotTo(BeEmpty())
		g.Expect(len(routes)).To(BeNumerically("<=", 24))
	}
}

func TestASceneAvoidsABrokenNodeAndMakesNothingIfAllAre(t *testing.T) {
	g := NewWithT(t)
	broken := func(nodes ...string) *T {
		run := &T{Env: envOf(2, "10.0.20348"), Spec: &Spec{Key: Key{Direction: Between(result.Linux, result.Windows)}}}
		outcome := result.Spec{State: result.Failed}
		for _, node := range nodes {
			outcome.Paths = append(outcome.Paths, result.Path{From: node, To: node, Outcome: result.NotReady})
		}
		run.dependOn(Prerequisite{Link: ByTarget}, outcome, run.DeadlineStart)
		return run
	}
	for _, node := range []string{"windows-0", "windows-1"} {
		routes := ToOneNode(broken(node))
		g.Expect(routes).To(HaveLen(2))
		g.Expect(routes[0].Target.Name).NotTo(Equal(node))
	}
	run := broken("windows-0", "windows-1")
	run.Spec = run.Spec.WithPods(ToOneNode, func(context.Context, *Steps) { t.Error("the steps ran") })
	outcome := run.run(t.Context())
	g.Expect(outcome.State).To(Equal(result.Blocked))
}
