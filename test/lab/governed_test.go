//go:build lab && full

package lab_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

const (
	teamPatch = `{metadata: {labels: {team: payments}}, spec: {containers: [{name: main, resources: {limits: {memory: 256Mi}}}]}}`
	hasTeam   = "'team' in object.metadata.labels"
	// Events are left to expire.
	objectsIn = "kubectl get all,configmaps,secrets,ingresses,leases,endpointslices,networkpolicies,gateways,httproutes -o name -n "
)

// asTenant applies the published roles, and returns a kubeconfig of their service account.
func asTenant(t *testing.T, lab labtest.Lab, namespace string, files ...string) string {
	path := filepath.Join(t.TempDir(), "kubeconfig")
	for _, file := range files {
		roles := "sed s/my-team/" + namespace + "/ ../../deploy/" + file + " | kubectl -n " + namespace
		t.Cleanup(func() { lab.Shell(t, roles+" delete -f -") })
		lab.Shell(t, roles+" apply -f -")
	}
	lab.Shell(t, "token=$(kubectl -n "+namespace+" create token hybrid-e2e); kubectl config view --raw --flatten >"+path+"; export KUBECONFIG="+path+`
		kubectl config set-credentials tenant --token="$token"; kubectl config set-context --current --user=tenant`)
	return path
}

func TestGovernedATenantPassesTheCoreProfileAndLeavesNothing(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	namespace := newNamespace(t, lab)
	kubeconfig := asTenant(t, lab, namespace, "rbac-namespace.yaml")
	// The user's own objects have names that a run also has, and one pod never starts.
	lab.Shell(t, strings.ReplaceAll(`kubectl -n NS create configmap settings
		kubectl -n NS create service clusterip all-linux --tcp 80
		kubectl -n NS create ingress web --rule shop.example/=all-linux:80
		kubectl -n NS run payroll --image registry.k8s.io/absent:1 --overrides '{"spec":{"nodeName":"windows-1"}}'
		kubectl -n NS create quota team --hard pods=12,limits.memory=4Gi,services=15
		kubectl -n NS wait --for=jsonpath='{.status.used.pods}'=1 quota/team`, "NS", namespace))
	demand(t, lab, "pods, services, ingresses", hasTeam, "every object needs the label team")
	before := lab.Shell(t, objectsIn+namespace)

	refused := lab.Run(t, "--kubeconfig", kubeconfig, "--namespace", namespace)
	g.Expect(refused.Status).To(Equal(3), refused.String)
	expectOneRefusal(t, refused, "needs the label team", "--pod-patch")

	patch := writeFile(t, teamPatch)
	config := writeFile(t, "apiVersion: hybrid-e2e/v1\nrun: {strict: true, namespace: "+namespace+", pod-patch: "+patch+"}")
	run := lab.Run(t, "--kubeconfig", kubeconfig, "--config", config)
	expectCleanPass(t, run)
	g.Expect(specsIn(run, result.Skipped)).To(HaveEach(HaveField("Lacks", "host-network")))
	g.Expect(os.ReadFile(filepath.Join(run.Dir, "report.json"))).NotTo(ContainSubstring("payroll"))
	g.Expect(lab.Shell(t, objectsIn+namespace)).To(Equal(before))

	limited := lab.Run(t, "--kubeconfig", kubeconfig, "--config", config, "--strict=false", "--profile", "extended", "--focus", "StatefulSet's pods from linux to windows")
	g.Expect(specsIn(limited, result.Skipped)).To(ConsistOf(HaveField("Message", ContainSubstring("create statefulsets"))), limited.String)

	killed := startRun(t, lab, "--kubeconfig", kubeconfig, "--config", config)
	killed.awaitLine(t, "[sandbox]")
	g.Expect(killed.Process.Kill()).To(Succeed())
	killed.status()
	lab.Must(t, "cleanup", "--kubeconfig", kubeconfig, "--namespace", namespace)
	g.Expect(lab.Shell(t, objectsIn+namespace)).To(Equal(before))
}

func TestGovernedThePatchReachesEveryPodOfTheExtendedProfileAndTheSuite(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	namespace := newNamespace(t, lab)
	kubeconfig := asTenant(t, lab, namespace, "rbac-namespace.yaml", "rbac-namespace-extended.yaml")
	demand(t, lab, "pods, services, ingresses", hasTeam, "every object needs the label team")
	before, dir := lab.Shell(t, objectsIn+namespace), t.TempDir()
	const oneOfEachKind = `control|(StatefulSet's pods|equals its port) from linux to windows|over TCP to windows|to windows pods is allowed by (CIDR|namespace)|(TLS|HTTPRoute).*IIS`
	output := inFolder(t, lab, ".", nil, "../../bin/e2e.test", "--kubeconfig", kubeconfig, "--report-dir", dir,
		"--namespace", namespace, "--pod-patch", writeFile(t, teamPatch), "--profile", "extended", "--focus", oneOfEachKind)
	g.Expect(output.Status).To(BeZero(), output.String)
	run := labtest.Run{Report: labtest.ReadReport(t, dir)}
	g.Expect(specsIn(run, result.Skipped)).To(ConsistOf(HaveField("Message", ContainSubstring("second namespace"))), output.String)
	g.Eventually(func() string { return lab.Shell(t, objectsIn+namespace) }, "10s").Should(Equal(before))
}

func TestGovernedARuleForNamespacesIsAnsweredByALabel(t *testing.T) {
	lab := labtest.Shared(t)
	demand(t, lab, "namespaces", hasTeam, "a namespace needs the label team")
	expectOneRefusal(t, lab.Run(t), "needs the label team", "--namespace-label")
	expectCleanPass(t, lab.Run(t, "--namespace-label", "team=payments", "--focus", "windows nodes are Ready"))
}

func TestGovernedAQuotaIsComparedWithTheWholePlan(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	namespace := newNamespace(t, lab)
	lab.Shell(t, "kubectl -n "+namespace+" create quota small --hard pods=6,services.loadbalancers=0; kubectl -n "+namespace+" wait --for=jsonpath='{.status.used.pods}'=0 quota/small")
	run := lab.Run(t, "--namespace", namespace)
	expectNetworkNotBlamed(t, run, "the run needs pods=10 in all, and 6 of 6 are left")
	expectOneRefusal(t, run, "exceeded quota: small", "--max-nodes")
	g.Expect(lab.Shell(t, "kubectl get events -o name -n "+namespace)).To(BeEmpty(), "no pod was made")

	smaller := lab.Run(t, "--namespace", namespace, "--max-nodes", "2", "--focus", "IIS is reached from outside")
	g.Expect(smaller.Report.Verdict).To(Equal(result.VerdictPartial), smaller.String)
	expectOneRefusal(t, smaller, "services.loadbalancers", "--skip loadbalancer")
}

func TestGovernedRefusedNodePortsAffectOnlyTheirSpecs(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	demand(t, lab, "services", "object.spec.type != 'NodePort'", "NodePorts are not allowed")
	run := lab.Run(t)
	g.Expect(run.Status).To(BeZero(), run.String)
	g.Expect(run.Report.Specs).To(HaveEach(Or(
		And(HaveField("Stage", Not(Equal(result.StageNodePort))), HaveField("State", result.Passed)),
		And(HaveField("Stage", result.StageNodePort), HaveField("Message", ContainSubstring("NodePorts are not allowed"))))))
	expectOneRefusal(t, run, "NodePorts are not allowed", "--skip nodeport")
}

func TestGovernedANodeThatRefusesPodsBlocksOnlyItsOwnPaths(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	demand(t, lab, "pods", "object.spec.nodeName != 'linux-2'", "this node is reserved")
	run := lab.Run(t, "--focus", "dns")
	expectNetworkNotBlamed(t, run, "this node is reserved")
	expectOneRefusal(t, run, "this node is reserved", "--pod-patch")
	g.Expect(run.Report.Findings[0].Nodes).To(ConsistOf("linux-2"))
	for _, spec := range run.Report.Specs {
		for _, path := range spec.Paths {
			g.Expect(path.Outcome == result.OK || path.Involves("linux-2")).To(BeTrue(), "%s: %+v", spec.Name, path)
		}
	}
}

func TestGovernedADefaultNodeSelectorIsNamedAndLinuxIsStillTested(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	namespace := newNamespace(t, lab)
	lab.Shell(t, "kubectl annotate namespace "+namespace+" scheduler.alpha.kubernetes.io/node-selector=kubernetes.io/os=linux")
	// The words of the PodNodeSelector plugin, which the lab's API server does not run.
	demand(t, lab, "pods", "object.spec.nodeSelector['kubernetes.io/os'] == 'linux'", "pod node label selector conflicts with its namespace node label selector")
	run := lab.Run(t, "--namespace", namespace, "--focus", "dns")
	expectNetworkNotBlamed(t, run, "node label selector")
	expectOneRefusal(t, run, "kubernetes.io/os=linux", "--node-selector")
	g.Expect(specsIn(run, result.Passed)).To(ContainElement(HaveField("Name", HaveSuffix("a short Service name from linux to linux"))))
}

func TestGovernedADefaultDenialIsNamed(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	namespace := newNamespace(t, lab)
	lab.Shell(t, "kubectl apply -n "+namespace+" -f "+writeFile(t,
		"apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: deny}\nspec: {podSelector: {}, policyTypes: [Ingress]}"))
	run := lab.Run(t, "--namespace", namespace, "--focus", briefFocus, "--wait", "pod-path=3s")
	g.Expect(run.Report.Findings).To(ConsistOf(HaveField("ID", "namespace-default-deny")), run.String)
}

func TestGovernedBadInputIsRefusedBeforeAnythingIsMade(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	for cause, flags := range map[string][]string{
		"does not exist":    {"--namespace", "absent"},
		"is not the name":   {"--namespace", "Team A"},
		"lacks the label":   {"--namespace", "default", "--namespace-label", "team=a"},
		"no valid label":    {"--namespace-label", "team=a b"},
		"is set by the run": {"--namespace-label", "hybrid-e2e/run=a"},
		"changes the node":  {"--pod-patch", writeFile(t, "spec: {nodeName: linux-1}")},
	} {
		output := lab.Try(t, append([]string{"run", "--kubeconfig", lab.Kubeconfig(t), "--yes", "--report-dir", t.TempDir()}, flags...)...)
		g.Expect(output).To(And(HaveField("Status", 2), HaveField("Stderr", ContainSubstring(cause))))
	}
	g.Expect(lab.Shell(t, "kubectl get namespaces,leases -A -o name -l hybrid-e2e/run")).To(BeEmpty())
}
