// Package suite is another project's Ginkgo suite. It binds hybrid-e2e's specs to a cluster of its own, as CAPZ binds
// those of Cluster API, and adds a spec beside them.
package suite

import (
	"context"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/hybrid-e2e/hybrid-e2e/e2e"
	"github.com/hybrid-e2e/hybrid-e2e/framework"
)

func TestWorkloadCluster(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "workload cluster")
}

var workloadCluster *rest.Config

// These suit the lab. Real Windows nodes may need the defaults, which are minutes.
var waits = map[string]time.Duration{"pod-path": 10 * time.Second, "service": 15 * time.Second}

// A real suite would create its cluster here.
var _ = BeforeSuite(func() {
	path := os.Getenv("WORKLOAD_KUBECONFIG")
	Expect(path).NotTo(BeEmpty(), "set WORKLOAD_KUBECONFIG")
	var err error
	workloadCluster, err = clientcmd.BuildConfigFromFlags("", path)
	Expect(err).NotTo(HaveOccurred())
})

var _ = Describe("a workload cluster", func() {
	e2e.Describe(func(context.Context) e2e.Options {
		// Without Outside, load balancers and NodePorts are probed from this machine.
		return e2e.Options{RESTConfig: workloadCluster, Outside: "none", Waits: waits, ReportDir: os.Getenv("ARTIFACTS")}
	})

	It("serves IIS on every Windows node to a Linux pod", Label("own"), func(ctx context.Context) {
		f := framework.New(ctx, workloadCluster, framework.Options{Waits: waits})
		client := f.CreatePod(ctx, f.Nodes(framework.Linux)[0])

		for _, node := range f.Nodes(framework.Windows) {
			By("putting IIS on " + node + " behind a Service")
			service := f.CreateService(ctx, f.CreateIIS(ctx, node))
			Expect(client.HTTP(ctx, service)).To(framework.BeAnswered())
		}
	})
})
