//go:build lab && full

package lab_test

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/apiproxy"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// inFolder runs a program with the lab's environment.
func inFolder(t *testing.T, lab labtest.Lab, dir string, env []string, argv ...string) labtest.Output {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, append(lab.Command().Env, env...)
	return labtest.Capture(t, cmd)
}

func TestEntryTheLeastRoleIsEnoughAndLessIsListedUpFront(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	lab.Shell(t, "kubectl apply -f ../../deploy/rbac.yaml; kubectl -n hybrid-e2e create serviceaccount nobody")
	t.Cleanup(func() { lab.Shell(t, "kubectl delete -f ../../deploy/rbac.yaml") })
	// The token comes through an exec credential plugin, as on managed clusters.
	as := func(account string) string {
		path := filepath.Join(t.TempDir(), "kubeconfig")
		lab.Shell(t, strings.NewReplacer("FILE", path, "ACCOUNT", account).Replace(`
			kubectl config view --raw --flatten > FILE
			printf '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"%s"}}' "$(kubectl -n hybrid-e2e create token ACCOUNT)" > FILE.json
			export KUBECONFIG=FILE
			kubectl config set-credentials least --exec-command=cat --exec-arg=FILE.json --exec-api-version=client.authentication.k8s.io/v1 --exec-interactive-mode=Never
			kubectl config set-context --current --user=least`))
		return path
	}

	refused := lab.Run(t, "--kubeconfig", as("nobody"))
	g.Expect(refused.Status).To(Equal(3), refused.String)
	g.Expect(refused.Report.Specs).To(ConsistOf(HaveField("Message", And(ContainSubstring("create pods/exec"), ContainSubstring("list nodes")))))
	g.Expect(namespacesOfRuns(t, lab)).To(BeEmpty())

	allowed := lab.Run(t, "--kubeconfig", as("hybrid-e2e"), "--strict")
	expectCleanPass(t, allowed)
	g.Expect(allowed.Report.Findings).To(BeEmpty(), "diagnosis could read all that it wanted")

	killed := startRun(t, lab, "--kubeconfig", as("hybrid-e2e"))
	killed.awaitLine(t, "[nodes]")
	g.Expect(killed.Process.Kill()).To(Succeed())
	killed.status()
	lab.Must(t, "cleanup", "--kubeconfig", as("hybrid-e2e"))
	g.Expect(namespacesOfRuns(t, lab)).To(BeEmpty())

	lab.Shell(t, "kubectl apply -f ../../deploy/rbac-extended.yaml")
	t.Cleanup(func() { lab.Shell(t, "kubectl delete -f ../../deploy/rbac-extended.yaml") })
	const oneForEachRight = `(no answer|rolling update.*|StatefulSet's pods) from linux to windows|over TCP to windows|to windows pods is allowed by namespace|(TLS|HTTPRoute).*IIS|kube-proxy, on windows`
	expectCleanPass(t, lab.Run(t, "--kubeconfig", as("hybrid-e2e"), "--strict", "--profile", "disruptive", "--focus", oneForEachRight, "--disrupt-node", "windows-1"))
}

func TestEntryAnAgentImageNeedsNoCopyIntoPods(t *testing.T) {
	lab := labtest.Shared(t)
	lab.Shell(t, "cp ../../bin/agents/hybrid-e2e-agent-linux-amd64 '"+lab.Dir+"/hybrid-e2e-lab/programs/bin/hybrid-e2e-agent'")
	proxy := apiproxy.Start(t, lab.Kubeconfig(t), nil, func(w http.ResponseWriter, r *http.Request) bool {
		forbidden := strings.HasSuffix(r.URL.Path, "/exec") && !opensStream(r)
		if forbidden {
			http.Error(w, "only the agent may be run", http.StatusForbidden)
		}
		return forbidden
	})
	expectCleanPass(t, lab.Run(t, "--kubeconfig", proxy.Kubeconfig, "--agent-image", "hybrid-e2e.test/agent:lab", "--strict"))
}

func TestEntryRepeatGivesRatesAndKeepsTheFailingRound(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	secondRound := func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "-2/leases") }
	proxy := apiproxy.Start(t, lab.Kubeconfig(t), nil, before(secondRound, func() { dropOn(t, lab, "windows-2", "udp dport 4789") }))
	run := lab.Run(t, "--kubeconfig", proxy.Kubeconfig, "--repeat", "2", "--focus", `pod-to-pod\] TCP from linux to windows`)

	g.Expect(run.Status).To(Equal(1), run.String)
	spec := run.Report.Specs[len(run.Report.Specs)-1]
	g.Expect(spec.Rounds).To(And(HaveField("Shown", 2), HaveField("FailurePercent", 50.0)))
	g.Expect(spec.Rounds.Nodes[0]).To(And(HaveField("Node", "windows-2"), HaveField("FailurePercent", 50.0)))
	g.Expect(namespacesOfRuns(t, lab)).To(BeEmpty())
}

func TestEntryWithNoRoutePromisedSilenceFromOutsideIsASkip(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	dropOn(t, lab, "outside", "meta l4proto tcp")
	flags := []string{"--focus", "IIS is reached from outside", "--wait", "exposure=1s"}
	g.Expect(lab.Run(t, flags...).Report.Verdict).To(Equal(result.VerdictFail), "the lab promises a route")

	run := lab.Run(t, append(flags, "--require", "outside", "--outside", "exec:"+labtest.Binary()+" lab exec outside --")...)
	g.Expect(run.Report.Verdict).To(Equal(result.VerdictPartial), run.String)
	g.Expect(run.Status).To(Equal(1))
	g.Expect(run.Stderr).To(ContainSubstring("unreachable from here"))

	// The outside host drops its packets to this address, which is public by its form.
	public := lab.Run(t, "--focus", "a host rule reaches IIS", "--wait", "exposure=1s", "--ingress-address", "203.0.113.9", "--outside", "exec:"+labtest.Binary()+" lab exec outside --")
	g.Expect(public.Status).To(Equal(3), public.String)
	g.Expect(public.Stdout).To(ContainSubstring("--outside"))
}
