//go:build lab

package lab_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

func TestTheAPIServerAcceptsWindowsOwnKindsOfPod(t *testing.T) {
	g := NewWithT(t)
	lab := labtest.Shared(t)
	lab.Shell(t, "kubectl apply -f testdata/windows-classes.yaml")
	t.Cleanup(func() { lab.Shell(t, "kubectl delete --wait=false -f testdata/windows-classes.yaml") })
	client, dryRun := lab.Cluster(t).Client, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	b := fixtures.Manifests{RunID: "dry"}
	object, err := client.CoreV1().Nodes().Get(t.Context(), "windows-1", metav1.GetOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	node := fixtures.NewLayout([]*corev1.Node{object}, cluster.Scope{}, 0).Nodes(result.Windows)[0]
	gmsa, err := b.GMSATask(node, "web", "corp.example", time.Minute)
	g.Expect(err).NotTo(HaveOccurred())
	for _, pod := range []*corev1.Pod{
		b.HostProcessTask(node, "http://192.0.2.1/", time.Minute), b.RestartServicesTask(node, "restart", []string{"hns"}),
		b.RestartNodeTask(node, "reboot"), b.IsolatedPod(node, "working"), gmsa,
	} {
		pod.Namespace = metav1.NamespaceDefault
		NewWithT(t).Expect(client.CoreV1().Pods(pod.Namespace).Create(t.Context(), pod, dryRun)).Error().NotTo(HaveOccurred())
	}
	role, binding := b.GMSAAccess("web")
	role.Namespace, binding.Namespace = metav1.NamespaceDefault, metav1.NamespaceDefault
	_, err = client.RbacV1().Roles(role.Namespace).Create(t.Context(), role, dryRun)
	g.Expect(err).NotTo(HaveOccurred())
	_, err = client.RbacV1().RoleBindings(role.Namespace).Create(t.Context(), binding, dryRun)
	g.Expect(err).NotTo(HaveOccurred())
}

// Without their label, the stand-ins get the pods that need Windows. Only the isolated one can run there, under runc.
func TestFaultsOfWindowsOwnKindsOfPod(t *testing.T) {
	g := NewWithT(t)
	onlyInASweep(t)
	lab := labtest.Shared(t)
	const label = "kubectl label nodes -l kubernetes.io/os=windows hybrid-e2e/stand-in"
	lab.Shell(t, "kubectl apply -f testdata/windows-classes.yaml; kubectl wait --for condition=Established crd/gmsacredentialspecs.windows.k8s.io; "+
		"kubectl apply -f testdata/credential-spec.yaml; "+label+"-")
	t.Cleanup(func() { lab.Shell(t, label+"=true; kubectl delete -f testdata/windows-classes.yaml") })
	for class, want := range map[string][]string{
		"working": {"host-process failed: ", "hyper-v passed", "gmsa failed: ", "restart-hns failed: "},
		"broken":  {"hyper-v failed: "},
	} {
		flags := []string{"--profile", "disruptive", "--focus", "isolated", "--hyperv-runtime-class", class, "--wait", "retry=2s", "--disrupt-node", "windows-1"}
		if class == "working" {
			flags = append(flags, "--focus", "workloads|HNS", "--host-process", "--restart-hns", "--gmsa-credential-spec", "web")
		}
		run := lab.Run(t, flags...)
		for _, state := range want {
			g.Expect(slices.ContainsFunc(run.Report.Specs, func(spec result.Spec) bool {
				return !spec.HarnessError && strings.HasPrefix(string(spec.Check)+" "+string(spec.State)+": ", state)
			})).To(BeTrue(), "want %q: %s", state, run.Output)
		}
	}
	g.Expect(lab.Shell(t, "kubectl get namespaces -l hybrid-e2e/run -o name")).To(BeEmpty())
}
