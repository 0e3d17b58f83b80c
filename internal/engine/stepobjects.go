package engine

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
)

// Fixed ports lie below those of NodePorts, and below the ephemeral ones of both systems, which on AKS may begin at 16385.
const (
	FirstFixedPort = 11000
	FixedPorts     = 4000
)

// FixedPort differs between the directions of a spec, and most likely between runs that share a cluster.
func (s *Steps) FixedPort() int {
	return FirstFixedPort + (int(crc32.ChecksumIEEE([]byte(s.RunID))>>8)+slices.Index(BetweenNodes, s.Spec.Direction))%FixedPorts
}

// Serve makes the spec's Service, and returns it as the API server completed it.
func (s *Steps) Serve(ctx context.Context, backends fixtures.Selector, adapt ...func(*corev1.ServiceSpec)) *corev1.Service {
	service := s.TemporaryService(s.Name, backends)
	for _, adapt := range adapt {
		adapt(&service.Spec)
	}
	s.CreateServices(ctx, service)
	return service
}

// CreateServices fills in what the API server allocates.
func (s *Steps) CreateServices(ctx context.Context, services ...*corev1.Service) {
	for _, service := range services {
		s.services = append(s.services, service.Name)
	}
	s.Change(func() error { return ForEach(ctx, services, s.CreateAndReadService) })
}

// CreateAndReadService creates one Service, and fills in what the API server allocates.
func (s *Steps) CreateAndReadService(ctx context.Context, service *corev1.Service) error {
	if err := s.CreateService(ctx, service); err != nil {
		return err
	}
	created := s.Watch.Service(service.Name)
	if created == nil {
		return fmt.Errorf("the Service %s was deleted as soon as it was made", service.Name)
	}
	created.DeepCopyInto(service)
	return nil
}

// EditService changes the spec's own Service.
func (s *Steps) EditService(ctx context.Context, edit func(*corev1.ServiceSpec)) {
	s.Change(func() error { return s.ChangeService(ctx, s.Name, edit) })
}

// RemoveService deletes a Service.
func (s *Steps) RemoveService(ctx context.Context, name string) {
	s.Change(func() error { return s.DeleteService(ctx, name) })
}

func (s *Steps) Role() fixtures.Role { return fixtures.Role(s.Name) }

// Replicas renders more pods of the spec's role for its node.
func (s *Steps) Replicas(count int) []*corev1.Pod {
	var pods []*corev1.Pod
	for i := range count {
		pods = append(pods, s.ReplicaPod(s.Node, s.Role(), len(s.PodNames)+i))
	}
	return pods
}

// CreatePods returns the names of the pods.
func (s *Steps) CreatePods(ctx context.Context, pods ...*corev1.Pod) []string {
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	s.PodNames = append(s.PodNames, names...)
	s.Change(func() error { return ForEach(ctx, pods, s.CreatePod) })
	return names
}

// StartPods is createPods, and waits until they serve.
func (s *Steps) StartPods(ctx context.Context, pods ...*corev1.Pod) []string {
	names := s.CreatePods(ctx, pods...)
	s.AwaitServing(ctx, s.Node, names...)
	return names
}

// AwaitServing records a path only for pods that fail, since their starting is not what the spec is about.
func (s *Steps) AwaitServing(ctx context.Context, node *fixtures.Node, pods ...string) {
	if s.Stopped {
		return
	}
	p := s.Begin([]Route{{Source: node, Target: node, Variant: "starting pods"}})[0]
	if !p.AwaitStarted(ctx, pods...) || !p.AwaitPods(ctx, fixtures.Serving, pods...) {
		s.record(ctx, []*Path{p})
		s.Stopped = true
	}
	s.StartDeadlineAt(time.Now())
}

func (s *Steps) DeletePods(ctx context.Context, pods ...string) {
	s.Change(func() error { return ForEach(ctx, pods, s.DeletePod) })
}

// DeletePodAndWait returns once the pod is gone, and its address and its place on the node are free.
func (s *Steps) DeletePodAndWait(ctx context.Context, pod string) error {
	gone := func() bool { return s.Watch.Pod(pod) == nil }
	if gone() {
		return nil
	}
	if err := s.DeletePod(ctx, pod); err != nil {
		return err
	}
	if !s.Watch.Await(ctx, pod, s.Waits.Sandbox, gone) {
		return fmt.Errorf("the pod %s is still there %s after it was deleted", pod, s.Waits.Sandbox)
	}
	return nil
}
