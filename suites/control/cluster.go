package control

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubernetes/test/e2e/framework"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// maxNodes is for each system. Every pair costs an exec, one after the other.
const maxNodes = 3

// testedCluster is the cluster of a run whose other specs have ended.
type testedCluster struct {
	*engine.Env
	results []result.Spec
}

// useCluster points Kubernetes' framework at the cluster. It takes the place of framework.AfterReadingAllFlags,
// which would write a junit_01.xml over ours.
func useCluster(env *engine.Env, results []result.Spec) testedCluster {
	settings := &framework.TestContext
	settings.KubeConfig, settings.KubeContext, settings.Host = filepath.Join(ginkgo.GinkgoT().TempDir(), "kubeconfig"), "", ""
	settings.CloudConfig.Provider, settings.DumpLogsOnFailure = framework.NullProvider{}, false
	framework.ExpectNoError(env.Cluster.WriteKubeconfig(settings.KubeConfig))
	return testedCluster{env, results}
}

func (c testedCluster) namespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.Namespace()}}
}

// workingNodes leaves out the nodes on which pods were seen not to start, and skips the spec if that leaves none.
// A node that only the agent could not be delivered to stays in.
func (c testedCluster) workingNodes(ctx context.Context, os result.OS) []*fixtures.Node {
	nodes, reason := c.Pool(os), "the cluster has no "+string(os)+" node that is ready"
	// Each control leaves a pod on the node.
	if roomy := slices.DeleteFunc(slices.Clone(nodes), func(node *fixtures.Node) bool { return c.RoomForSpecs(ctx, node) < 2 }); len(roomy) < len(nodes) {
		nodes, reason = roomy, "no "+string(os)+" node has room for 2 more pods"
	}
	for _, spec := range c.results {
		startsPods := slices.Contains([]result.Stage{result.StageSandbox, result.StageImage, result.StageIIS}, spec.Stage) || spec.Check == result.CheckKubelet
		for _, path := range spec.Paths {
			at := slices.IndexFunc(nodes, func(node *fixtures.Node) bool { return node.Name == path.To })
			if startsPods && (path.Outcome.Broken() || len(spec.Refusals) > 0 && path.Outcome != result.OK) && at >= 0 {
				nodes, reason = slices.Delete(slices.Clone(nodes), at, at+1), "blocked by "+strconv.Quote(spec.Name)
			}
		}
	}
	if len(nodes) == 0 {
		ginkgo.Skip(reason)
	}
	return nodes[:min(len(nodes), maxNodes, c.RoomForSpecs(ctx, nodes[0])/2)]
}

// manifests renders pods of the stock images, also where the run has an image with the agent in it.
func (c testedCluster) manifests() fixtures.Manifests {
	manifests := c.Manifests
	manifests.Images.Agent = ""
	return manifests
}

func (c testedCluster) client(node *fixtures.Node) *corev1.Pod {
	return c.patched(c.manifests().ClientPod(node, "control-client"))
}

func (c testedCluster) patched(pod *corev1.Pod) *corev1.Pod {
	pod, err := c.PodPatch.Apply(pod)
	framework.ExpectNoError(err)
	return pod
}

func (c testedCluster) server(node *fixtures.Node) *corev1.Pod {
	const role = "control-server"
	if node.OS == result.Linux || c.IISReplaced() {
		return c.patched(c.manifests().PorterPod(node, role))
	}
	pod, err := c.manifests().IISPod(node, role)
	framework.ExpectNoError(err)
	return c.patched(pod)
}
