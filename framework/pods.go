package framework

import (
	"context"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Pod is a running pod that answers HTTP with its own name.
type Pod struct {
	// Name, Node, IP and Labels are those of the pod. No other pod has the same set of labels.
	Name, Node, IP string
	Labels         map[string]string

	framework *Framework
	node      *fixtures.Node
	role      fixtures.Role
	isIIS     bool
}

// Service is a ClusterIP Service with one pod behind it.
type Service struct {
	Name, ClusterIP string

	backend *Pod
}

// CreatePod starts agnhost on the node. The pod answers HTTP and UDP, and can probe. Edits change it before it is created.
func (f *Framework) CreatePod(ctx context.Context, node string, edits ...func(*corev1.Pod)) *Pod {
	ginkgo.GinkgoHelper()
	pod := f.newPod(node, "pod")
	pod.start(ctx, f.env.BackendPod(pod.node, pod.role), edits)
	return pod
}

// CreateIIS starts the IIS image of the Windows node's build. The pod answers HTTP, and cannot probe.
func (f *Framework) CreateIIS(ctx context.Context, node string, edits ...func(*corev1.Pod)) *Pod {
	ginkgo.GinkgoHelper()
	pod := f.newPod(node, "iis")
	manifest, err := f.env.IISPod(pod.node, pod.role)
	mustSucceed(err)
	pod.isIIS = true
	pod.start(ctx, manifest, edits)
	return pod
}

func (f *Framework) newPod(node, kind string) *Pod {
	ginkgo.GinkgoHelper()
	nodes := slices.Concat(f.env.Ready(Linux), f.env.Ready(Windows))
	at := slices.IndexFunc(nodes, func(ready *fixtures.Node) bool { return ready.Name == node })
	if at < 0 {
		mustSucceed(fmt.Errorf("the cluster has no node %q that is ready and can be tested", node))
	}
	return &Pod{Node: node, framework: f, node: nodes[at], role: f.newRole(kind)}
}

func (f *Framework) newRole(kind string) fixtures.Role {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.objects++
	return fixtures.Role(fmt.Sprint(kind, f.objects))
}

func (p *Pod) start(ctx context.Context, manifest *corev1.Pod, edits []func(*corev1.Pod)) {
	ginkgo.GinkgoHelper()
	f, name := p.framework, manifest.Name
	for _, edit := range edits {
		edit(manifest)
	}
	if manifest.Name != name {
		mustSucceed(fmt.Errorf("an edit renamed the pod %s, by whose name the probes know it", name))
	}
	mustSucceed(f.env.CreatePod(ctx, manifest))
	route := engine.Route{Source: p.node, Target: p.node}
	await := func(stage result.Stage, check result.Check, milestone fixtures.Milestone) {
		ginkgo.GinkgoHelper()
		seen := f.try(ctx, engine.KeyOf(stage, check, engine.On(p.node.OS)), "the pod "+name+" starts", route, func(path *engine.Path) {
			path.AwaitPods(ctx, milestone, name)
		})
		if seen.Outcome != result.OK {
			ginkgo.Fail(f.withCause(ctx, seen).String())
		}
	}
	await(result.StageSandbox, result.CheckCreated, fixtures.Sandboxed)
	await(result.StageImage, result.CheckPulled, fixtures.Pulled)
	await(result.StageImage, result.CheckStarted, fixtures.Running)
	if p.Name, p.Labels = name, manifest.Labels; p.isIIS {
		await(result.StageIIS, result.CheckStarted, fixtures.Serving)
	} else {
		mustSucceed(f.env.StartServing(ctx, name))
	}
	if running := f.env.Watch.Pod(name); running != nil {
		p.IP = running.Status.PodIP
	}
}

// CreateService puts a ClusterIP Service in front of the pod. Edits change it before it is created.
func (f *Framework) CreateService(ctx context.Context, backend *Pod, edits ...func(*corev1.Service)) *Service {
	ginkgo.GinkgoHelper()
	role := f.newRole("service")
	service := f.env.NodeService(string(role), role, backend.node, backend.role)
	if backend.isIIS {
		service.Spec.Ports = service.Spec.Ports[:1]
	}
	for _, edit := range edits {
		edit(service)
	}
	mustSucceed(f.env.CreateService(ctx, service))
	created := &Service{Name: service.Name, backend: backend}
	if watched := f.env.Watch.Service(service.Name); watched != nil {
		created.ClusterIP = watched.Spec.ClusterIP
	}
	return created
}

// Target is a Pod or a Service.
type Target interface {
	endpoint(engine.Protocol) endpoint
}

type endpoint struct {
	name    string
	stage   result.Stage
	request agent.Request
	backend *Pod
}

func (p *Pod) endpoint(protocol engine.Protocol) endpoint {
	port := protocol.PodPort
	if p.isIIS {
		port = fixtures.IISPort
	}
	return endpoint{"the pod " + p.Name, result.StagePod, engine.Request(protocol.Kind, p.IP, port), p}
}

func (s *Service) endpoint(protocol engine.Protocol) endpoint {
	return endpoint{"the Service " + s.Name, result.StageClusterIP, engine.Request(protocol.Kind, s.ClusterIP, protocol.ServicePort), s.backend}
}
