package suites

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Fixed ports lie below those of NodePorts, and below the ephemeral ones of both systems.
const (
	firstFixedPort = 20000
	fixedPorts     = 10000
)

func hostPortSpecs() []*Spec {
	return slices.Concat(inEach(betweenNodes, nodePortEqualsPort), inEach(betweenNodes, hostPort))
}

// fixedPort differs between the directions of a spec, and most likely between runs that share a cluster.
func (s *scene) fixedPort() int {
	return firstFixedPort + (int(crc32.ChecksumIEEE([]byte(s.RunID))>>8)+slices.Index(betweenNodes, s.Spec.Direction))%fixedPorts
}

func nodePortEqualsPort(d Direction) *Spec {
	return Spec{
		Key: Key{result.StageService, result.CheckNodePortEqualsPort, d}, Title: fmt.Sprint("a NodePort that equals its port ", d), Profile: Extended,
		Announce: announceNodePorts, After: podsUp(d, after(ByPair, result.StageNodePort, result.CheckTCP, d)),
	}.withServices(acrossToOneNode, func(ctx context.Context, s *scene) {
		// The API server picks a free number. The backend comes only with the equal port, so that no earlier rule can answer.
		service := s.serve(ctx, fixtures.WithRole("none"), func(spec *corev1.ServiceSpec) { spec.Type = corev1.ServiceTypeNodePort })
		s.changeService(ctx, func(spec *corev1.ServiceSpec) {
			spec.Ports[0].Port, spec.Selector = spec.Ports[0].NodePort, fixtures.BackendOn(s.node)
		})
		s.reach(ctx, "the NodePort", atNodePort(s.node, service), s.backend())
		s.reach(ctx, "the ClusterIP", request(agent.KindHTTP, service.Spec.ClusterIP, int(service.Spec.Ports[0].NodePort)), s.backend())
	})
}

// Pod Security's baseline forbids a hostPort, as it does the host's network.
func hostPort(d Direction) *Spec {
	return Spec{
		Key: Key{result.StageService, result.CheckHostPort, d}, Title: fmt.Sprint("a hostPort ", d), Profile: Extended,
		Opens:    result.StageNodePort,
		Needs:    []Need{needHostNetwork, needOptionalOnWindows(d.To, featureHostPort)},
		Announce: fmt.Sprintf("open host ports between %d and %d, at most two on a node", firstFixedPort, firstFixedPort+fixedPorts-1),
		After:    tcp.podPathSound(d),
	}.withPods(acrossToOneNode, func(ctx context.Context, s *scene) {
		pod := s.replicas(1)[0]
		pod.Spec.Containers[0].Ports[0].HostPort = int32(s.fixedPort())
		s.startPods(ctx, pod)
		s.reach(ctx, "", request(agent.KindHTTP, s.node.Address, s.fixedPort()), pod.Name)
	})
}
