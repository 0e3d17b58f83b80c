// Package control holds plain Ginkgo specs on Kubernetes' own e2e framework. They use none of our agent, so they still
// give an answer where it cannot be delivered, and a second opinion where it can.
package control

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/kubernetes/test/e2e/framework"
	e2epod "k8s.io/kubernetes/test/e2e/framework/pod"
	e2eservice "k8s.io/kubernetes/test/e2e/framework/service"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Specs declares the controls, so that filters choose them as they do other specs. Describe runs them.
func Specs() []*engine.Spec {
	return []*engine.Spec{
		declare(result.Linux, result.Windows, "IIS behind a Service is reached by exec from a linux pod"),
		declare(result.Windows, result.Linux, "a linux backend behind a Service is reached by exec from a windows pod"),
	}
}

func declare(from, to result.OS, title string) *engine.Spec {
	spec := &engine.Spec{Key: engine.KeyOf(result.StageControl, result.CheckTCP, engine.Between(from, to)), Title: title}
	// Run only gives the spec a location.
	spec.Run = func(context.Context, *engine.T) {}
	for _, os := range fixtures.Systems {
		spec.After = append(spec.After, engine.After(engine.ByTarget, result.StageImage, result.CheckPulled, engine.On(os)))
	}
	if to == result.Windows {
		spec.After = append(spec.After, engine.After(engine.ByTarget, result.StageIIS, result.CheckStarted, engine.On(to)))
	}
	return spec
}

// Describe adds an It for each of the controls. The function waits for the other specs of the run to end.
func Describe(controls []*engine.Spec, afterOtherSpecs func(context.Context) (*engine.Env, []result.Spec)) {
	framework.SIGDescribe("windows")(framework.WithLabel("windows"), framework.WithLabel(string(result.StageControl)), func() {
		var run testedCluster
		ginkgo.BeforeEach(func(ctx context.Context) { run = useCluster(afterOtherSpecs(ctx)) })
		f := framework.NewDefaultFramework("control")
		// The run's own namespace has the pull secrets, and `hybrid-e2e cleanup` finds it after a crash.
		f.SkipNamespaceCreation = true

		for _, control := range controls {
			ginkgo.It(control.Title, ginkgo.Label(control.Labels()...), func(ctx context.Context) {
				f.Namespace = run.namespace()
				sources, targets := run.workingNodes(ctx, control.From), run.workingNodes(ctx, control.To)
				pods := e2epod.NewPodClient(f)

				ginkgo.By(fmt.Sprintf("creating a client on %s nodes, and a server behind a Service on %s nodes", control.From, control.To))
				var clients, servers []*corev1.Pod
				addresses := map[string]string{}
				for _, node := range sources {
					clients = append(clients, pods.Create(ctx, run.client(node)))
				}
				for _, node := range targets {
					server := run.server(node)
					jig := e2eservice.NewTestJig(f.ClientSet, f.Namespace.Name, server.Name)
					service, err := jig.CreateTCPService(ctx, func(service *corev1.Service) {
						service.Labels = run.Meta(service.Name, fixtures.Temporary).Labels
						service.Spec.Selector, service.Spec.Ports[0].TargetPort = server.Labels, intstr.FromString("http")
					})
					framework.ExpectNoError(err)
					addresses[server.Name] = net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(int(service.Spec.Ports[0].Port)))
					servers = append(servers, pods.Create(ctx, server))
				}

				ginkgo.By("waiting for the pods to be ready")
				for _, pod := range append(clients, servers...) {
					framework.ExpectNoError(e2epod.WaitTimeoutForPodReadyInNamespace(ctx, f.ClientSet, pod.Name, pod.Namespace, run.Waits.Pull))
				}

				for _, client := range clients {
					for _, server := range servers {
						path := client.Spec.NodeName + " -> " + server.Spec.NodeName
						ginkgo.By("fetching the server's name through its Service: " + path)
						gomega.Eventually(ctx, func() string { return fetch(ctx, f, client, addresses[server.Name], run.Waits.API) }).
							WithTimeout(run.Waits.Service).WithPolling(run.Waits.Pause).Should(gomega.Equal(server.Name), "%s", path)
					}
				}
			})
		}
	})
}

// fetch returns the page, or else the error. It uses BusyBox's wget, which agnhost has on both systems.
func fetch(ctx context.Context, f *framework.Framework, client *corev1.Pod, address string, limit time.Duration) string {
	// Not every build of that wget has a time limit of its own.
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	page, problem, err := e2epod.Exec(f.TContext(ctx), e2epod.ExecOptions{
		Namespace: client.Namespace, PodName: client.Name, ContainerName: fixtures.Container,
		Command: []string{"wget", "-q", "-O", "-", "http://" + address + "/"}, CaptureStdout: true, CaptureStderr: true, Quiet: true,
	})
	switch {
	case ctx.Err() != nil:
		return fmt.Sprintf("no answer from %s within %s", address, limit)
	case err != nil:
		return fmt.Sprintf("wget http://%s/: %s (%v)", address, problem, err)
	default:
		return page
	}
}
