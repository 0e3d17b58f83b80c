// Package churn holds the specs in which pods and Services come and go.
package churn

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Specs returns specs that start and delete pods themselves, as a controller would, so that each step waits for the nodes and for no timer.
func Specs() []*Spec {
	return slices.Concat(
		InEach(BetweenNodes, rollingUpdate), InEach(BetweenNodes, scale), InEach(BetweenNodes, udpReplace),
		InEach(EachSystem, addressReuse), InEach(EachSystem, sandboxBurst), []*Spec{manyServices()},
	)
}

// expectBackends is a step in which these pods, and no others, have to answer for the Service.
func expectBackends(ctx context.Context, s *Steps, variant string, service *corev1.Service, pods ...string) {
	s.Step(ctx, variant, func(p *Path) { p.SampleBackends(ctx, AtClusterIP(service), ReachesEach, pods...) })
}

func scale(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageChurn, result.CheckScale, d), Title: fmt.Sprint("a Service follows scaling up and down ", d), Profile: Extended, Pods: 3,
		After: ServicePathWorks(d),
	}.WithPods(ToOneNode, func(ctx context.Context, s *Steps) {
		service := s.Serve(ctx, fixtures.WithRole(s.Role()))
		s.Reach(ctx, "one backend", AtClusterIP(service), s.StartPods(ctx, s.Replicas(1)...)[0])
		s.StartPods(ctx, s.Replicas(2)...)
		expectBackends(ctx, s, "scaled up", service, s.PodNames...)
		s.DeletePods(ctx, s.PodNames[:2]...)
		expectBackends(ctx, s, "scaled down", service, s.PodNames[2])
	})
}

// An old pod serves until every source has stopped using it, so a request that is lost is the network's fault.
func rollingUpdate(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageChurn, result.CheckRollingUpdate, d), Title: fmt.Sprint("a rolling update loses at most 5% of requests ", d), Profile: Extended,
		After: ServicePathWorks(d),
	}.WithPods(ToOneNode, func(ctx context.Context, s *Steps) {
		service, old := s.Serve(ctx, fixtures.WithRole(s.Role())), s.StartPods(ctx, s.Replicas(2)...)
		expectBackends(ctx, s, "before", service, old...)
		s.UnderTraffic(ctx, AtClusterIP(service), func() {
			for i, pod := range old {
				s.StartPods(ctx, s.Replicas(1)...)
				s.Change(func() error { return s.Retire(ctx, pod) })
				expectBackends(ctx, s, fmt.Sprintf("%d of %d replaced", i+1, len(old)), service, s.PodNames[i+1:]...)
				s.DeletePods(ctx, pod)
			}
		})
	})
}

// One source port throughout makes one flow, which a node must not keep sending to the pod that has gone.
func udpReplace(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageChurn, result.CheckUDPReplace, d), Title: fmt.Sprint("a UDP flow outlives its backend ", d), Profile: Extended, Pods: 2,
		After: append(ServicePathWorks(d), After(ByPair, result.StageClusterIP, result.CheckUDP, d)),
	}.WithPods(ToOneNode, func(ctx context.Context, s *Steps) {
		service := s.Serve(ctx, fixtures.WithRole(s.Role()), func(spec *corev1.ServiceSpec) {
			spec.Ports = []corev1.ServicePort{{Name: "udp", Port: fixtures.UDPPort, TargetPort: intstr.FromString("udp"), Protocol: corev1.ProtocolUDP}}
		})
		flow := Request(agent.KindUDP, service.Spec.ClusterIP, fixtures.UDPPort)
		flow.LocalPort = s.FixedPort()
		old := s.StartPods(ctx, s.Replicas(1)...)[0]
		s.Reach(ctx, "before", flow, old)
		replacement := s.StartPods(ctx, s.Replicas(1)...)[0]
		s.DeletePods(ctx, old)
		s.Step(ctx, "after", func(p *Path) {
			if p.Reach(ctx, s.Waits.Service, flow, replacement); d.From != result.Windows || !p.Result.Outcome.Broken() {
				return
			}
			// kube-proxy flushes such flows only on Linux, and nothing says that HNS does. A new flow must work all the same.
			stale, newFlow := p.Result.Detail, Request(agent.KindUDP, service.Spec.ClusterIP, fixtures.UDPPort)
			if p.Reach(ctx, s.Waits.Service, newFlow, replacement); p.OK() {
				p.Result.Late = false
				s.Warn(Ends(*p.Result) + ": the flow did not move to the new backend, which Windows does not promise: " + stale)
			}
		})
	})
}
