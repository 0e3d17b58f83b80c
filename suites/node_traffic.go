package suites

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

var needEgressTarget = Need{Name: LacksEgress, Kind: result.SkipOptIn, Missing: func(env *Env) string {
	return Unless(env.EgressTarget != "", "no host beyond the cluster was named: pass --egress-target HOST:PORT")
}}

func pathSpecs() []*Spec {
	return slices.Concat(
		InEach(BetweenNodes, pathMTU), InEach(BetweenAndWithinNodes, podToNode), InEach(WithinNodes, nodeToOwnPod),
		// On an overlay, a Windows host is documented to reach only its own pods.
		InEach(FromLinuxPods, nodeToRemotePod),
		InEach(FromEachSystem, egress), InEach(BetweenNodes, dualStack),
	)
}

// The kubelet is the one listener that every node has. A NodePort would be translated before it reached the host.
func podToNode(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StagePath, result.CheckPodToNode, d), Title: fmt.Sprint("pod to node ", d), Profile: Extended,
		Announce: "connect from pods to the kubelets' port, and send nothing", After: ProbePodsRun(d),
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.Routes(), func(p *Path) {
				node := t.Watch.Node(p.Target.Name)
				if node == nil {
					p.Error(fmt.Errorf("the node %s left the cluster during the run", p.Target.Name))
					return
				}
				p.Expect(ctx, t.Waits.PodPath, Request(agent.KindConnect, p.Target.Address, int(node.Status.DaemonEndpoints.KubeletEndpoint.Port)), Observe)
			})
		},
	}
}

// A kubelet's readiness probe comes from the node itself, and needs no privilege on either system.
func nodeToOwnPod(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StagePath, result.CheckNodeToPod, d), Title: fmt.Sprint("node to pod ", d), Profile: Extended, Pods: 1, After: TCP.PodPathWorks(d),
	}.WithPods(WithinEachNode, func(ctx context.Context, s *Steps) {
		for _, route := range s.Planned {
			if s.BlockedAmong([]Route{route}) == 0 {
				s.CreatePods(ctx, s.PorterPod(route.Target, s.Role()))
			}
		}
		s.Step(ctx, "", func(p *Path) {
			if pod := p.Target.Pod(s.Role()); p.AwaitStarted(ctx, pod) {
				p.AwaitPods(ctx, fixtures.Serving, pod)
			}
		})
	})
}

func nodeToRemotePod(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StagePath, result.CheckNodeToPod, d), Title: fmt.Sprint("node to pod ", d), Profile: Extended,
		Uses: []fixtures.Kind{fixtures.HostClients}, Needs: []Need{NeedHostNetwork}, After: TCP.PodPathWorks(d),
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.Routes(), func(p *Path) {
				if backend := p.Target.Pod(fixtures.Backend); p.StartProber(ctx, fixtures.HostClient) {
					p.Reach(ctx, t.Waits.PodPath, Request(agent.KindHTTP, t.PodIP(backend), agent.HTTPPort), backend)
				}
			})
		},
	}
}

// TCP, since Windows pods are documented to get no ICMP reply from outside.
func egress(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StagePath, result.CheckEgress, d), Title: fmt.Sprintf("egress from %s", d.From), Profile: Extended,
		Needs: []Need{needEgressTarget}, Announce: "connect from every node's pod to the egress target, and send nothing", After: ProbePodsRun(d),
		Run: func(ctx context.Context, t *T) {
			var routes []Route
			for _, node := range t.Nodes(d.From) {
				routes = append(routes, Route{Source: node, TargetName: "egress"})
			}
			t.Each(ctx, routes, func(p *Path) {
				p.Expect(ctx, t.Waits.PodPath, agent.Request{Kind: agent.KindConnect, Address: t.EgressTarget}, Observe)
			})
		},
	}
}

// Every other spec uses the cluster's first family, and this one its second.
func dualStack(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StagePath, result.CheckDualStack, d), Title: fmt.Sprint("dual stack ", d), Profile: Extended,
		Needs: []Need{NeedFeature(FeatureDualStack, AssumePresent)}, After: ServicePathWorks(d),
	}.WithServices(ToOneNode, func(ctx context.Context, s *Steps) {
		if !s.Features[FeatureDualStack] && !slices.ContainsFunc(s.Watch.Pods(), func(pod *corev1.Pod) bool { return !pod.Spec.HostNetwork && len(pod.Status.PodIPs) > 1 }) {
			s.Skip(result.SkipLacking, FeatureDualStack, "pods have addresses of one family only")
			return
		}
		s.StepOn(ctx, s.Routes(), "a pod", func(p *Path) { reachSecondFamily(ctx, p, podIPs(s.T, p.Target.Pod(fixtures.Backend)), agent.HTTPPort) })
		service := s.Serve(ctx, fixtures.BackendOn(s.Node), func(spec *corev1.ServiceSpec) { spec.IPFamilyPolicy = new(corev1.IPFamilyPolicyPreferDualStack) })
		s.Step(ctx, "a Service", func(p *Path) { reachSecondFamily(ctx, p, service.Spec.ClusterIPs, fixtures.TCPPort) })
	})
}

// reachSecondFamily reaches the target's backend at the second of the addresses.
func reachSecondFamily(ctx context.Context, p *Path, addresses []string, port int) {
	backend := p.Target.Pod(fixtures.Backend)
	var single []*fixtures.Node
	for node, pod := range map[*fixtures.Node]string{p.Source: p.Source.Pod(fixtures.Client), p.Target: backend} {
		if len(podIPs(p.T, pod)) < 2 {
			single = append(single, node)
		}
	}
	switch {
	case slices.ContainsFunc(single, func(node *fixtures.Node) bool { return node.OS == result.Windows }):
		p.Skip("the Windows pod has no IPv6 address: Windows has dual stack on l2bridge networks only")
	case len(single) > 0:
		p.Backend, p.Probed = backend, true
		p.Fail(result.NotReady, "pods on "+single[0].Name+" get an address of one family only")
	case len(addresses) < 2:
		p.Fail(result.NotReady, "the Service got an address of one family only: the API server has no second Service range")
	default:
		p.Reach(ctx, p.T.Waits.Service, Request(agent.KindHTTP, addresses[1], port), backend)
	}
}

func podIPs(t *T, name string) []string {
	var addresses []string
	if pod := t.Watch.Pod(name); pod != nil {
		for _, address := range pod.Status.PodIPs {
			addresses = append(addresses, address.IP)
		}
	}
	return addresses
}
