package services

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const announceNodePorts = "open NodePorts on every node for a few more Services, none of which gets a load balancer"

// LocalitySpecs are about traffic that stays on its node, and keeps its source.
func LocalitySpecs() []*Spec {
	return slices.Concat(
		InEach(FromOutside, externalLocal), InEach(WithinNodes, internalLocal), InEach(FromLinuxPods, healthCheckPort),
		InEach(BetweenNodes, podAddressKept), InEach(FromOutside, outsideAddressKept),
	)
}

func localNeedsDSR(os result.OS) string {
	return Unless(os != result.Windows, "Windows needs Direct Server Return for this")
}

func localNodePort(spec *corev1.ServiceSpec) {
	spec.Type, spec.ExternalTrafficPolicy = corev1.ServiceTypeNodePort, corev1.ServiceExternalTrafficPolicyLocal
}

func atNodePort(node *fixtures.Node, service *corev1.Service) agent.Request {
	return Request(agent.KindHTTP, node.Address, int(service.Spec.Ports[0].NodePort))
}

func externalLocal(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckExternalLocal, d), Title: fmt.Sprint("externalTrafficPolicy Local ", d), Profile: Extended,
		Needs: []Need{NeedOutside}, NeedsDSR: localNeedsDSR(d.To), Announce: announceNodePorts,
		After: append(ServicePathWorks(Between(d.To, d.To)),
			After(ByTarget, result.StageNodePort, result.CheckFromOutside, d), After(ByRelay, result.StageNodePort, result.CheckFromOutside, d)),
	}.WithServices(ToOneNode, func(ctx context.Context, s *Steps) {
		service := s.Serve(ctx, fixtures.BackendOn(s.Node), localNodePort)
		// This also shows that each node has the Service, without which its silence would mean nothing.
		s.StepOn(ctx, RoutesTo(s.Node, s.Pool(d.To)), "the ClusterIP", func(p *Path) { p.Reach(ctx, s.Waits.Service, AtClusterIP(service), s.Backend()) })
		s.Reach(ctx, "the backend's node", atNodePort(s.Node, service), s.Backend())
		var relayed []Route
		for _, relay := range s.OtherNodes() {
			relayed = append(relayed, Route{Relay: relay, Target: s.Node})
		}
		s.StepOn(ctx, relayed, "not forwarded", func(p *Path) {
			p.Expect(ctx, s.Waits.Service, atNodePort(p.Relay, service), NotAnsweredBy(s.Backend()))
		})
	})
}

// The Service has the backends of both systems, so that there is a remote one to avoid on any hybrid cluster.
func internalLocal(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckInternalLocal, d), Title: fmt.Sprint("internalTrafficPolicy Local ", d), Profile: Extended,
		Needs: []Need{needOptionalOnWindows(d.To, FeatureInternalLocal)}, After: ServicePathWorks(d),
	}.WithServices(WithinEachNode, func(ctx context.Context, s *Steps) {
		if len(s.Pool(result.Linux))+len(s.Pool(result.Windows)) < 2 {
			return
		}
		service := s.Serve(ctx, fixtures.PooledBackends(), func(spec *corev1.ServiceSpec) {
			spec.InternalTrafficPolicy = new(corev1.ServiceInternalTrafficPolicyLocal)
		})
		s.Step(ctx, "", func(p *Path) { p.SampleBackends(ctx, AtClusterIP(service), ReachesEach, BackendsOf(p.Source)...) })
	})
}

// Only a LoadBalancer Service has this port. Its class is one that no controller serves, so that it costs no address.
func healthCheckPort(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckHealthCheckPort, d), Title: fmt.Sprintf("the health check port of %s nodes tells which has a backend", d.To), Profile: Extended,
		Needs:    OnWindows(d.To, NeedFeature(cluster.FeatureWindowsHealthPort, AssumePresent)),
		Announce: announceNodePorts, After: ProbePodsRun(d, After(ByPair, result.StageNodePort, result.CheckTCP, d)),
	}.WithServices(ToOneNode, func(ctx context.Context, s *Steps) {
		service := s.Serve(ctx, fixtures.BackendOn(s.Node), localNodePort, func(spec *corev1.ServiceSpec) {
			spec.Type, spec.LoadBalancerClass, spec.AllocateLoadBalancerNodePorts = corev1.ServiceTypeLoadBalancer, new("hybrid-e2e.test/none"), new(false)
		})
		expect := func(status int) func(*Path) {
			return func(p *Path) {
				p.Expect(ctx, s.Waits.Service, Request(agent.KindHTTP, p.Target.Address, int(service.Spec.HealthCheckNodePort)), AnswersStatus(status))
			}
		}
		s.Step(ctx, "with a backend", expect(http.StatusOK))
		var toOthers []Route
		for _, node := range s.OtherNodes() {
			toOthers = append(toOthers, RoutesTo(node, s.SampledSources())...)
		}
		s.StepOn(ctx, toOthers, "with none", expect(http.StatusServiceUnavailable))
	})
}

// Through a ClusterIP, Windows without DSR shows the node's address by design, so this goes straight to the pod.
func podAddressKept(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageService, result.CheckClientAddress, d), Title: fmt.Sprint("the client's address is kept ", d), Profile: Extended,
		After: TCP.PodPathWorks(d),
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.Routes(), func(p *Path) {
				p.Backend = p.Target.Pod(fixtures.Backend)
				p.Expect(ctx, t.Waits.PodPath, Request(agent.KindHTTP, t.PodIP(p.Backend), agent.HTTPPort), SawTheClient(p.Backend, func(string) bool { return false }))
			})
		},
	}
}

func outsideAddressKept(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckClientAddress, d), Title: fmt.Sprint("the client's address is kept ", d), Profile: Extended,
		Needs: []Need{NeedOutside}, NeedsDSR: localNeedsDSR(d.To), Announce: announceNodePorts,
		After: ProbePodsRun(d, After(ByTarget, result.StageNodePort, result.CheckFromOutside, d)),
	}.WithServices(ToOneNode, func(ctx context.Context, s *Steps) {
		service := s.Serve(ctx, fixtures.BackendOn(s.Node), localNodePort)
		s.Step(ctx, "", func(p *Path) {
			p.Expect(ctx, s.Waits.Service, atNodePort(s.Node, service), SawTheClient(s.Backend(), func(seen string) bool {
				foreign := !belongsTo(s.T, s.Node, seen)
				if foreign {
					s.Skip(result.SkipLacking, LacksOutside, "the backend saw the outside host as "+seen+
						", which is not its node's either: name a host that is not behind NAT with --outside")
				}
				return foreign
			}))
		})
	})
}

// belongsTo tells whether the node could masquerade as the address: it is the node's own, or near those of its pods.
func belongsTo(t *T, node *fixtures.Node, address string) bool {
	parsed, _ := netip.ParseAddr(address)
	// An IPAM that ignores the node's range still gives it a block within a /24.
	ranges := []string{t.PodIP(node.Pod(fixtures.Backend)) + "/24"}
	if object := t.Watch.Node(node.Name); object != nil {
		ranges = append(ranges, object.Spec.PodCIDRs...)
	}
	return t.NodeAt(address) != "" || slices.ContainsFunc(ranges, func(text string) bool {
		prefix, err := netip.ParsePrefix(text)
		return err == nil && prefix.Contains(parsed)
	})
}
