package services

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

// PortSpecs returns the specs of NodePorts and host ports.
func PortSpecs() []*Spec {
	return slices.Concat(InEach(BetweenNodes, nodePortEqualsPort), InEach(BetweenNodes, hostPort))
}

func nodePortEqualsPort(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckNodePortEqualsPort, d), Title: fmt.Sprint("a NodePort that equals its port ", d), Profile: Extended,
		Announce: announceNodePorts, After: ProbePodsRun(d, After(ByPair, result.StageNodePort, result.CheckTCP, d)),
	}.WithServices(AcrossToOneNode, func(ctx context.Context, s *Steps) {
		// The API server picks a free number. The backend comes only with the equal port, so that no earlier rule can answer.
		service := s.Serve(ctx, fixtures.WithRole("none"), func(spec *corev1.ServiceSpec) { spec.Type = corev1.ServiceTypeNodePort })
		s.EditService(ctx, func(spec *corev1.ServiceSpec) {
			spec.Ports[0].Port, spec.Selector = spec.Ports[0].NodePort, fixtures.BackendOn(s.Node)
		})
		s.Reach(ctx, "the NodePort", atNodePort(s.Node, service), s.Backend())
		s.Reach(ctx, "the ClusterIP", Request(agent.KindHTTP, service.Spec.ClusterIP, int(service.Spec.Ports[0].NodePort)), s.Backend())
	})
}

// Pod Security's baseline forbids a hostPort, as it does the host's network.
func hostPort(d Direction) *Spec {
	return Spec{
		Key: KeyOf(result.StageService, result.CheckHostPort, d), Title: fmt.Sprint("a hostPort ", d), Profile: Extended, Pods: 1,
		Opens:    result.StageNodePort,
		Needs:    []Need{NeedHostNetwork, needOptionalOnWindows(d.To, FeatureHostPort)},
		Announce: fmt.Sprintf("open host ports between %d and %d, at most two on a node", FirstFixedPort, FirstFixedPort+FixedPorts-1),
		After:    TCP.PodPathWorks(d),
	}.WithPods(AcrossToOneNode, func(ctx context.Context, s *Steps) {
		pod := s.Replicas(1)[0]
		pod.Spec.Containers[0].Ports[0].HostPort = int32(s.FixedPort())
		s.StartPods(ctx, pod)
		s.Reach(ctx, "", Request(agent.KindHTTP, s.Node.Address, s.FixedPort()), pod.Name)
	})
}
