package windowspods

import (
	"context"
	"fmt"
	"time"

	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	toIsolated   = "to the isolated pod"
	fromIsolated = "from the isolated pod to a Service"
)

func tryIsolation(ctx context.Context, t *T) {
	var class *nodev1.RuntimeClass
	err := t.APIRetry().Do(ctx, func(ctx context.Context) (err error) {
		class, err = t.Cluster.Client.NodeV1().RuntimeClasses().Get(ctx, t.Workloads.HyperVRuntimeClass, metav1.GetOptions{})
		return err
	})
	if err != nil {
		t.Error(fmt.Errorf("reading the RuntimeClass %s: %w", t.Workloads.HyperVRuntimeClass, err))
		return
	}
	nodes := t.OnePerBuild(result.Windows, func(node *fixtures.Node) bool {
		object := t.Watch.Node(node.Name)
		return object != nil && (class.Scheduling == nil || labels.SelectorFromSet(class.Scheduling.NodeSelector).Matches(labels.Set(object.Labels)))
	})
	if len(nodes) == 0 {
		t.Skip(result.SkipLacking, LacksHyperV, "no tested Windows node matches the RuntimeClass "+class.Name)
	}
	for _, node := range nodes {
		if err := t.CreatePod(ctx, t.IsolatedPod(node, class.Name)); err != nil {
			t.Error(err)
			return
		}
	}
	t.Follow(ctx, isolationRoutes(t, nodes), func(s *Steps) {
		s.Step(ctx, "", func(p *Path) {
			if p.Variant == toIsolated {
				p.StartServing(ctx, p.Target.Pod(fixtures.Isolated))
			} else {
				p.StartProber(ctx, fixtures.Isolated)
			}
		})
		t.StartDeadlineAt(time.Now())
		s.Step(ctx, "", func(p *Path) {
			if pod := p.Target.Pod(fixtures.Isolated); p.Variant == toIsolated {
				p.Reach(ctx, t.Waits.PodPath, Request(agent.KindHTTP, t.PodIP(pod), agent.HTTPPort), pod)
			} else {
				TCP.ReachService(ctx, p)
			}
		})
	})
}

func isolationRoutes(t *T, nodes []*fixtures.Node) []Route {
	var routes []Route
	for _, node := range nodes {
		for _, peer := range t.PeerNodes() {
			routes = append(routes, Route{Source: peer, Target: node, Variant: toIsolated}, Route{Source: node, Target: peer, Variant: fromIsolated})
		}
	}
	return routes
}
