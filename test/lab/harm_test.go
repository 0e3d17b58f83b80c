//go:build lab && full

package lab_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/test/lab/apiproxy"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

func TestSurviveAnotherCurrentContextUntouchedByTheUsersCommand(t *testing.T) {
	lab, g, dir := labtest.Shared(t), NewWithT(t), t.TempDir()
	kubeconfig, seen := filepath.Join(dir, "kubeconfig"), filepath.Join(dir, "seen")
	tested := lab.Shell(t, "kubectl config current-context")
	lab.Shell(t, "kubectl config view --raw --flatten >"+kubeconfig+"; export KUBECONFIG="+kubeconfig+`
		kubectl config set-cluster production --server https://127.0.0.1:1
		kubectl config set-context production --cluster production
		kubectl config use-context production`)
	expectCleanPass(t, lab.Run(t, "--kubeconfig", kubeconfig, "--context", tested, "--focus", briefFocus, "--during", `kubectl get nodes && cat "$KUBECONFIG" >`+seen))
	g.Expect(os.ReadFile(seen)).NotTo(ContainSubstring("production"))
}

func TestSurviveRestartsWhichNeedAYesAndSpareTenants(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	t.Cleanup(func() {
		lab.Shell(t, "kubectl delete namespace team-a; kubectl taint node linux-2 dedicated=payments:NoSchedule-")
	})
	lab.Shell(t, `kubectl create namespace team-a; kubectl -n team-a apply -f - <<END
{"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "canal-server"}, "spec": {"selector": {"matchLabels": {"app": "a"}},
 "template": {"metadata": {"labels": {"app": "a"}}, "spec": {"nodeSelector": {"kubernetes.io/os": "linux"}, "terminationGracePeriodSeconds": 0,
 "containers": [{"name": "a", "image": "`+agnhostImage(t)+`", "args": ["pause"]}]}}}}
END
		kubectl -n team-a rollout status daemonset/canal-server; kubectl taint node linux-2 dedicated=payments:NoSchedule`)
	const allPods, tenantsPods = "kubectl get pods -A -o name", "kubectl -n team-a get pods -o name"
	all, tenants := lab.Shell(t, allPods), lab.Shell(t, tenantsPods)
	flags := []string{"--profile", "disruptive", "--focus", "restart of the CNI.*on linux", "--tolerate", "dedicated"}

	unasked := lab.Command(append([]string{"run", "--kubeconfig", lab.Kubeconfig(t), "--report-dir", t.TempDir()}, flags...)...)
	unasked.Stdin = strings.NewReader("n\n")
	refused := labtest.Capture(t, unasked)
	g.Expect(refused.Status).To(Equal(2), refused.String)
	g.Expect(refused.String()).NotTo(ContainSubstring("linux-2"), "a taint reserves it")
	g.Expect(lab.Shell(t, allPods)).To(Equal(all))

	run := lab.Run(t, append(flags, "--disrupt-node", "linux-2")...)
	expectCleanPass(t, run)
	g.Expect(run.Stderr).To(ContainSubstring("kube-flannel/kube-flannel-ds-"))
	g.Expect(run.Report.Cluster.CNI.Name).To(Equal("flannel"))
	g.Expect(lab.Shell(t, tenantsPods)).To(Equal(tenants))
}

func agnhostImage(t *testing.T) string {
	for _, word := range strings.Fields(labtest.Shared(t).Must(t, "list", "images")) {
		if strings.Contains(word, "/agnhost:") {
			return word
		}
	}
	t.Fatal("no agnhost image is listed")
	return ""
}

func TestSurviveAClosedPipeAsAnInterrupt(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	run := startRun(t, lab)
	run.awaitLine(t, "[nodes]")
	g.Expect(run.pipe.Close()).To(Succeed())
	g.Expect(run.status()).To(Equal(130))
	g.Expect(labtest.ReadReport(t, run.reports).Interrupted).To(BeTrue())
	g.Expect(namespacesOfRuns(t, lab)).To(BeEmpty())
}

func TestSurviveAnInterruptWhoseCleanUpIsDenied(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	proxy := apiproxy.Start(t, lab.Kubeconfig(t), nil, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodDelete {
			http.Error(w, "denied", http.StatusForbidden)
		}
		return r.Method == http.MethodDelete
	})
	run := startRun(t, lab, "--kubeconfig", proxy.Kubeconfig)
	run.awaitLine(t, "[nodes]")
	g.Expect(run.Process.Signal(syscall.SIGINT)).To(Succeed())
	run.awaitLine(t, "hybrid-e2e cleanup")
	g.Expect(run.status()).To(Equal(130))
	lab.Must(t, "cleanup", "--kubeconfig", lab.Kubeconfig(t))
	g.Expect(namespacesOfRuns(t, lab)).To(BeEmpty())
}

func TestSurviveCleanupAndLabDownWhileARunIsSuspended(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	run := startRun(t, lab)
	run.awaitLine(t, "[nodes]")
	g.Expect(run.Process.Signal(syscall.SIGSTOP)).To(Succeed())
	namespace := namespacesOfRuns(t, lab)

	g.Expect(lab.Must(t, "cleanup", "--kubeconfig", lab.Kubeconfig(t))).To(ContainSubstring("sparing"))
	anotherUser := lab.Command("cleanup", "--kubeconfig", lab.Kubeconfig(t))
	anotherUser.Env = append(anotherUser.Env, "XDG_CACHE_HOME="+t.TempDir())
	g.Expect(labtest.Capture(t, anotherUser)).To(And(HaveField("Status", 2), HaveField("Stderr", ContainSubstring("--yes"))))
	g.Expect(lab.Try(t, "lab", "down").Status).NotTo(BeZero())
	g.Expect(namespacesOfRuns(t, lab)).To(Equal(namespace))

	g.Expect(run.Process.Signal(syscall.SIGINT)).To(Succeed())
	g.Expect(run.Process.Signal(syscall.SIGCONT)).To(Succeed())
	g.Expect(run.status()).To(Equal(130))
}

func TestEntryLabNodesCannotWriteTheMachinesPrograms(t *testing.T) {
	labtest.Shared(t)
	var mounts []string
	for _, pid := range processesNaming("kubelet") {
		// Only a node has a root of its own, in which the machine's folder is a mount.
		text, _ := os.ReadFile("/proc/" + pid + "/mounts")
		mounts = append(mounts, regexp.MustCompile(` /usr \S+ r.`).FindAllString(string(text), -1)...)
	}
	NewWithT(t).Expect(mounts).To(HaveEach(HaveSuffix(" ro")))
}

func TestEntryTheDocumentedSkipOpensNothing(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	const skip = "loadbalancer|nodeport|ingress"
	g.Expect(os.ReadFile("../../docs/running.md")).To(ContainSubstring("--skip '" + skip + "'"))
	var opened []string
	plan := func(flags ...string) string {
		return lab.Try(t, append([]string{"run", "--kubeconfig", lab.Kubeconfig(t), "--dry-run"}, flags...)...).String()
	}
	g.Expect(plan("--skip", `a\|b`, "--mirror", "nowhere.example=mirror.example")).To(And(MatchRegexp(`--skip.* matches no`), MatchRegexp(`--mirror.* matches no`)))

	proxy := apiproxy.Start(t, lab.Kubeconfig(t), nil, before(func(r *http.Request) bool {
		return r.Method == http.MethodDelete && filepath.Dir(r.URL.Path) == "/api/v1/namespaces"
	}, func() {
		opened = strings.Fields(lab.Shell(t, `kubectl get services,ingresses,gateways -A -o jsonpath='{range .items[*]}{.metadata.namespace}/{.kind}/{.spec.type} {end}'`))
	}))
	expectCleanPass(t, lab.Run(t, "--kubeconfig", proxy.Kubeconfig, "--profile", "extended", "--skip", skip+"|churn|policy"))
	g.Expect(opened).To(And(Not(BeEmpty()), Not(ContainElement(MatchRegexp(`^hybrid-e2e-.*(NodePort|LoadBalancer|Ingress|Gateway)`)))))
}
