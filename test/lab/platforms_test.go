//go:build lab && full

package lab_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// Each test gives the lab one of a platform's differences, with ordinary objects and settings.

func TestPlatformOpenShiftsRangeOfUserIDsIsUsed(t *testing.T) {
	lab := labtest.Shared(t)
	namespace := newNamespace(t, lab)
	t.Cleanup(func() { lab.Shell(t, "kubectl label nodes --all node.openshift.io/os_id-") })
	lab.Shell(t, "kubectl label nodes --all node.openshift.io/os_id=rhcos; kubectl annotate namespace "+namespace+" openshift.io/sa.scc.uid-range=1000650000/10000")
	demand(t, lab, "pods", "object.spec.os.name == 'windows' || object.spec.securityContext.runAsUser / 10000 == 100065", "the user is not in the namespace's range")
	run := lab.Run(t, "--namespace", namespace, "--profile", "extended", "--focus", "StatefulSet's pods from windows to linux")
	expectCleanPass(t, run)
	NewWithT(t).Expect(run.Stderr).To(MatchRegexp(`Platform +OpenShift`))
}

func TestPlatformSpecsFitTheRoomThatIsLeft(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	namespace := newNamespace(t, lab)
	// The probe pods take 8. That leaves 2 for each system, as a t3.medium does on EKS.
	lab.Shell(t, "kubectl -n "+namespace+" create quota small --hard pods=12")
	run := lab.Run(t, "--namespace", namespace, "--profile", "extended", "--focus", "burst.*windows|(rolling update.*|StatefulSet's pods|outlives its backend) from linux to windows")
	g.Expect(run.Status).To(BeZero(), run.String)
	g.Expect(specsIn(run, result.Skipped)).To(ConsistOf(And(HaveField("Check", result.CheckRollingUpdate), HaveField("Lacks", "room"))))
}

func TestPlatformThePodsOwnDomainAndNameServerAreUsed(t *testing.T) {
	lab := labtest.Shared(t)
	namespace := newNamespace(t, lab)
	// A second CoreDNS serves corp.example, from a ConfigMap of another name. kube-dns loses its pods.
	t.Cleanup(func() {
		lab.Shell(t, `kubectl -n kube-system delete deployment/other-dns service/other-dns configmap/other-dns
			kubectl -n kube-system scale deployment coredns --replicas "$(cat `+lab.Dir+`/replicas)"; kubectl -n kube-system rollout status deployment coredns`)
	})
	server := lab.Shell(t, `k="kubectl -n kube-system"; exec 3>&1 >&2
		$k get deployment coredns -o jsonpath='{.spec.replicas}' >`+lab.Dir+`/replicas
		$k create configmap other-dns --from-literal Corefile="$($k get configmap coredns -o jsonpath='{.data.Corefile}' | sed s/cluster.local/corp.example/)"
		$k get deployment coredns -o yaml | sed 's/k8s-app: kube-dns/k8s-app: other-dns/; s/ name: coredns$/ name: other-dns/' | $k create -f -
		$k expose deployment other-dns --port 53 --protocol UDP; $k scale deployment coredns --replicas 0; $k rollout status deployment other-dns
		$k get service other-dns -o jsonpath='{.spec.clusterIP}' >&3`)
	patch := writeFile(t, "spec: {dnsPolicy: None, dnsConfig: {nameservers: ["+server+"], searches: ["+namespace+".svc.corp.example]}}")
	expectCleanPass(t, lab.Run(t, "--namespace", namespace, "--pod-patch", patch, "--focus", "dns", "--strict"))
	NewWithT(t).Expect(lab.Must(t, "doctor", "--kubeconfig", lab.Kubeconfig(t))).NotTo(ContainSubstring("cluster-dns-down"))
}

func TestPlatformDSRIsObserved(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	// Without the lab's extension, nothing declares DSR.
	plain := filepath.Join(t.TempDir(), "kubeconfig")
	lab.Shell(t, `kubectl config view --raw --flatten -o json | sed 's/"extensions"/"unused"/' >`+plain)
	flags := []string{"--kubeconfig", plain, "--outside", "exec:" + labtest.Binary() + " lab exec outside --", "--profile", "extended", "--focus", "Local from outside to windows"}
	expectCleanPass(t, lab.Run(t, flags...))

	t.Cleanup(func() { lab.Must(t, "lab", "exec", "windows-2", "--", "nft", "delete table ip test") })
	lab.Must(t, "lab", "exec", "windows-2", "--", "nft", "add table ip test; add chain ip test out { type nat hook postrouting priority 50; }; add rule ip test out ct status dnat masquerade")
	run := lab.Run(t, flags...)
	g.Expect(specsIn(run, result.Skipped)).To(ConsistOf(And(HaveField("Lacks", "dsr"), HaveField("Message", ContainSubstring("a pod of windows-2")))), run.String)
}

func TestPlatformAUDPFlowThatStaysWithItsOldBackendWarnsOnWindowsAndFailsOnLinux(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	for _, node := range strings.Fields(lab.Shell(t, "kubectl get nodes -o jsonpath='{.items[*].metadata.name}'")) {
		t.Cleanup(func() { lab.Must(t, "lab", "exec", node, "--", "nft", "delete table ip test") })
		// A flow from a fixed port reaches only the backend that it reached first.
		lab.Must(t, "lab", "exec", node, "--", "nft", `add table ip test
			add set ip test flows { typeof udp sport; flags dynamic; }
			add set ip test backends { typeof udp sport . ip daddr; flags dynamic; }
			add chain ip test forward { type filter hook forward priority -10; }
			add rule ip test forward udp sport . ip daddr @backends accept
			add rule ip test forward udp sport @flows drop
			add rule ip test forward udp sport 11000-14999 ct status dnat add @flows { udp sport } add @backends { udp sport . ip daddr }`)
	}
	run := lab.Run(t, "--profile", "extended", "--focus", "outlives its backend from (windows to linux|linux to windows)", "--wait", "service=6s")
	g.Expect(specsIn(run, result.Failed)).To(ConsistOf(HaveField("Name", ContainSubstring("from linux to windows"))), run.String)
	g.Expect(specsIn(run, result.Passed)).To(ContainElement(And(
		HaveField("Name", ContainSubstring("outlives its backend from windows to linux")),
		HaveField("Warnings", ContainElement(ContainSubstring("the flow did not move"))))), run.String)
}
