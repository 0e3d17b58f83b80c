//go:build lab && full

package lab_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"al.essio.dev/pkg/shellescape"
	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

const serveForever = "; Start-Service W3SVC; while ($true) { Start-Sleep -Seconds 3600 }"

type checked struct {
	labtest.Output
	result.AppCheck
}

func (c checked) String() string { return c.Output.String() }

func (c checked) cause() string { return append(findingIDs(c.Findings), "")[0] }

// A shop is the application of testdata/shop.yaml.
type shop struct {
	labtest.Lab
	kubeconfig string
}

func openShop(t testing.TB) shop { return openShopIn(t, labtest.Shared(t)) }

func openShopIn(t testing.TB, lab labtest.Lab) shop {
	t.Cleanup(func() {
		lab.Shell(t, "kubectl -n shop delete deployments,services --all; kubectl delete namespace shop")
	})
	s := shop{lab, lab.Kubeconfig(t)}
	lab.Shell(t, "kubectl apply -f testdata/shop.yaml")
	s.awaitSound(t, "ing/web", "--yes")
	return s
}

func (s shop) check(t testing.TB, args ...string) (c checked) {
	t.Helper()
	c.Output = s.Try(t, append([]string{"check", "--kubeconfig", s.kubeconfig, "-n", "shop", "--output", "json"}, args...)...)
	NewWithT(t).Expect(json.Unmarshal([]byte(c.Stdout), &c.AppCheck)).To(Succeed(), c.String)
	NewWithT(t).Expect(c.String()).NotTo(ContainSubstring("private page"))
	return c
}

// await allows for the seconds that controllers take to act on a change.
func (s shop) await(t testing.TB, cause string, args ...string) (c checked) {
	t.Helper()
	NewWithT(t).Eventually(func() string { c = s.check(t, args...); return c.cause() }, 40*time.Second, 300*time.Millisecond).Should(Equal(cause), func() string { return c.String() })
	return c
}

func (s shop) awaitSound(t testing.TB, args ...string) {
	t.Helper()
	s.Shell(t, "kubectl -n shop rollout status deployment/web --timeout=60s")
	c := s.await(t, "", args...)
	NewWithT(t).Expect(c.Status).To(BeZero(), c.String)
}

func (s shop) expectNothingLeft(t testing.TB) {
	t.Helper()
	NewWithT(t).Expect(s.Shell(t, "kubectl get pods,services,leases -A -o name -l "+cluster.RunLabel)).To(BeEmpty())
}

func patch(object, path, value string) string {
	return shellescape.QuoteCommand([]string{"kubectl", "-n", "shop", "patch", object, "--type=json", "-p", fmt.Sprintf(`[{"op":"add","path":%q,"value":%s}]`, path, value)})
}

func patchPods(path, value string) string {
	return patch("deployment/web", "/spec/template/spec"+path, value)
}

func runScript(script string) string {
	return patchPods("/containers/0/command", fmt.Sprintf(`["powershell","-Command",%q]`, script)) + "; kubectl -n shop rollout status deployment/web --timeout=60s"
}

func create(manifest string) string {
	return "echo " + shellescape.Quote("---\n"+manifest) + " | kubectl -n shop apply -f -"
}

const (
	denyAll   = "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}}}"
	lockedOut = `Set-Content -Path 'C:\inetpub\wwwroot\web.config' -Value '<configuration'`
)

func TestCheckNamesEachMistake(t *testing.T) {
	const backend = "/spec/rules/0/http/paths/0/backend/service"
	mistakes := []struct {
		name, object, change, cause string
		hop                         result.HopName
		// probed is set if reading is not enough, cured if the printed fix is, and doctor if that finds it too.
		probed, cured, doctor bool
	}{
		{"selector", "ing/web", patch("svc/web", "/spec/selector/app", `"wbe"`), "service-selector-matches-nothing", result.HopService, false, true, true},
		{"named targetPort", "svc/web", patch("svc/web", "/spec/ports/0/targetPort", `"www"`), "target-port-missing", result.HopService, false, true, true},
		{"numbered targetPort", "ing/web", patch("svc/web", "/spec/ports/0/targetPort", "8080"), "target-port-missing", result.HopService, true, true, true},
		{"backend port", "ing/web", patch("ing/web", backend+"/port/number", "8080"), "backend-port-missing", result.HopRoute, false, true, true},
		{"backend name", "ing/web", patch("ing/web", backend+"/name", `"webs"`), "backend-service-missing", result.HopRoute, false, true, true},
		{"route's backend port", "httproute/web", patch("httproute/web", "/spec/rules/0/backendRefs/0/port", "81"), "backend-port-missing", result.HopRoute, false, true, true},
		{"route's parent", "httproute/web", patch("httproute/web", "/spec/parentRefs/0/name", `"gone"`), "route-not-accepted", result.HopController, false, false, true},
		{"missing class", "ing/web", patch("ing/web", "/spec/ingressClassName", `"nginx"`), "class-has-no-controller", result.HopController, false, true, true},
		{"idle class", "ing/web", create("{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: idle}, spec: {controller: haproxy.org/ingress-controller}}") +
			"; " + patch("ing/web", "/spec/ingressClassName", `"idle"`), "class-has-no-controller", result.HopController, false, true, true},
		{"TLS secret", "ing/web", patch("ing/web", "/spec/tls", `[{"secretName":"shop-tls"}]`), "tls-secret-missing", result.HopRoute, false, false, true},
		{"policy and controller", "ing/web", create(denyAll), "network-policy-shuts-out", result.HopPort, false, true, true},
		{"policy and client", "svc/web", create(denyAll), "network-policy-shuts-out", result.HopPort, false, true, false},
		{"policy Local", "svc/web", patch("svc/web", "/spec/externalTrafficPolicy", `"Local"`), "metallb-no-speaker-on-windows", result.HopAddress, false, true, true},
		{"pending", "deploy/web", patchPods("/nodeSelector/kubernetes.io~1os", `"Windows"`), "pod-not-scheduled", result.HopPod, false, true, true},
		{"not ready", "ing/web", patchPods("/containers/0/readinessProbe", `{"httpGet":{"path":"/gone","port":80},"periodSeconds":1}`), "probe-fails", result.HopPod, false, false, true},
		{"wrong system", "ing/web", patchPods("/nodeSelector", `{"kubernetes.io/os":"linux"}`), "image-platform-mismatch", result.HopPod, false, true, true},
		{"wrong build", "ing/web", "kubectl -n shop set image deployment/web iis=mcr.microsoft.com/windows/servercore/iis:windowsservercore-ltsc2025",
			"image-build-mismatch", result.HopPod, false, true, true},
		{"nothing listens", "ing/web", runScript("while ($true) { Start-Sleep -Seconds 3600 }"), "nothing-listens-on-port", result.HopPort, true, false, false},
		{"loopback", "ing/web", runScript("netsh http add iplisten 127.0.0.1" + serveForever), "app-bound-to-loopback", result.HopPort, true, false, false},
		{"binding", "ing/web", runScript("Set-WebBinding -Name 'Default Web Site' -PropertyName HostHeader -Value old.example" + serveForever),
			"iis-binding-other-host", result.HopPort, true, false, false},
		{"HTTP 500", "ing/web", runScript(lockedOut + serveForever), "iis-site-error", result.HopPort, true, false, false},
		{"one bad replica", "ing/web", "kubectl -n shop exec deployment/web -- powershell -Command " + shellescape.Quote(lockedOut), "bad-replica", result.HopPort, true, true, false},
	}
	s := openShop(t)
	for _, m := range mistakes {
		t.Run(m.name, func(t *testing.T) {
			g, args := NewWithT(t), []string{m.object, fmt.Sprint("--yes=", m.probed)}
			t.Cleanup(func() {
				s.Shell(t, "kubectl -n shop delete networkpolicies --all; kubectl delete ingressclass idle --ignore-not-found; kubectl replace -f testdata/shop.yaml")
				s.awaitSound(t, "ing/web")
			})
			s.Shell(t, m.change)
			c := s.await(t, m.cause, args...)
			g.Expect(c.Status).To(Equal(1))
			g.Expect(c.Hops[len(c.Hops)-1]).To(And(HaveField("Name", m.hop), HaveField("State", result.HopBroken)))
			if m.doctor {
				g.Expect(s.Try(t, "doctor", "--kubeconfig", s.kubeconfig).Stdout).To(MatchRegexp("(error|warning): " + m.cause))
			}
			if m.cured {
				s.Shell(t, c.Findings[0].Fix)
				s.awaitSound(t, args...)
			}
			s.expectNothingLeft(t)
		})
	}
}

func TestCheckPassesASoundAppOfEachKind(t *testing.T) {
	s, g := openShop(t), NewWithT(t)
	const versions = "kubectl -n shop get pods,services,ingresses,deployments -o jsonpath='{.items[*].metadata.resourceVersion}'"
	before, pod := s.Shell(t, versions), strings.Fields(s.Shell(t, "kubectl -n shop get pods -o name"))[0]
	for _, object := range []string{"ingress/web", "httproute/web", "svc/web", "deploy/web", pod} {
		c := s.check(t, object, "--yes")
		g.Expect(c.Status).To(BeZero(), c.String)
		g.Expect(c.Findings).To(BeEmpty(), c.String)
		g.Expect(c.Hops).To(HaveEach(HaveField("State", result.HopOK)), c.String)
		g.Expect(c.Notice).To(Equal(result.StandInNotice))
	}
	g.Expect(s.Shell(t, versions)).To(Equal(before))
	g.Expect(s.Try(t, "doctor", "--kubeconfig", s.kubeconfig).Stdout).To(Equal("No findings.\n"))
	g.Expect(s.check(t, "ing/web").Notes).To(ContainElement(ContainSubstring("With --yes")))
	inItsOwn := s.check(t, "ing/web", "--yes", "--namespace-label", "team=a")
	g.Expect(inItsOwn.Hops).To(HaveEach(HaveField("State", result.HopOK)), inItsOwn.String)
	s.expectNothingLeft(t)

	for object, want := range map[string]string{"ingres/web": "did you mean ingress?", "svc/wbe": "did you mean web?", "svc/kubernetes": "did you mean -n default?"} {
		refused := s.Try(t, "check", "--kubeconfig", s.kubeconfig, "-n", "shop", object)
		g.Expect(refused).To(And(HaveField("Status", 2), HaveField("Stderr", ContainSubstring(want))))
	}
}

func TestCheckWithOnlyTheRightToReadItsNamespace(t *testing.T) {
	s, g := openShop(t), NewWithT(t)
	s.Shell(t, "kubectl -n shop create serviceaccount reader; kubectl -n shop create rolebinding reader --clusterrole view --serviceaccount shop:reader")
	config, err := os.ReadFile(s.kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())
	s.kubeconfig = t.TempDir() + "/kubeconfig"
	g.Expect(os.WriteFile(s.kubeconfig, config, 0o600)).To(Succeed())
	s.Shell(t, fmt.Sprintf(`kubectl --kubeconfig %s config set-credentials reader --token "$(kubectl -n shop create token reader)"
		kubectl --kubeconfig %[1]s config set-context --current --user reader`, s.kubeconfig))

	sound := s.check(t, "ing/web", "--yes")
	g.Expect(sound.Status).To(BeZero(), sound.String)
	g.Expect(sound.Notes).To(ContainElement(And(ContainSubstring("reading alone"), ContainSubstring("create pods"))))
	s.Shell(t, patch("svc/web", "/spec/ports/0/targetPort", "8080"))
	s.await(t, "target-port-missing", "ing/web", "--yes")
}

// faultsOfTheShop has the cluster's faults that reach the shop, each with what must happen after it for that.
var faultsOfTheShop = map[string]string{
	"vxlan-dropped": "", "one-way-loss": "", "udp-dropped": "", "dns-unreachable": "", "dns-unreachable-linux": "", "rules-late": "",
	"ingress-cut-off-from-windows": "", "calico-strict-affinity": "", "flannel-adapter-not-found": "", "ipam-exhausted": "",
	"mtu-black-hole-linux": runScript(`Set-Content -Path 'C:\inetpub\wwwroot\index.html' -Value '` + strings.Repeat("private page ", 400) + `'` + serveForever),
	"kube-proxy-stopped":   "kubectl -n shop delete service web; kubectl apply -f testdata/shop.yaml",
	"node-not-ready":       "kubectl -n shop delete pods --all --wait=false",
}

func clusterFaults(t testing.TB) []fault {
	return slices.DeleteFunc(loadFaults(t), func(f fault) bool { _, reaches := faultsOfTheShop[f.Name]; return !reaches })
}

func (s shop) breakCluster(t testing.TB, f fault) {
	t.Cleanup(func() { s.awaitSound(t, "ing/web", "--yes") })
	injectUntilTheEnd(t, f.Name)
	if change := faultsOfTheShop[f.Name]; change != "" {
		s.Shell(t, change)
		s.await(t, f.Findings[0], "ing/web", "--yes")
	}
}

func TestCheckGivesASoundAppTheClustersCause(t *testing.T) {
	s := openShop(t)
	for _, f := range clusterFaults(t) {
		t.Run(f.Name, func(t *testing.T) {
			s.breakCluster(t, f)
			c := s.check(t, "ing/web", "--yes")
			NewWithT(t).Expect(c.cause()).To(Equal(f.Findings[0]), c.String)
			// What fails no spec of a run is only a warning here too.
			NewWithT(t).Expect(c.Status).To(Equal(min(len(f.Fails), 1)), c.String)
			s.expectNothingLeft(t)
		})
	}
}

func TestCheckTestsAReplicasNodeThatHasNoProbePod(t *testing.T) {
	lab, g := labtest.Private(t), NewWithT(t)
	lab.Must(t, "lab", "up", "--linux", "1", "--windows", "3")
	s := openShopIn(t, lab)
	// Probe pods go to a control-plane node last.
	s.Shell(t, "kubectl label node windows-1 node-role.kubernetes.io/control-plane=; "+patchPods("/nodeName", `"windows-1"`))
	s.awaitSound(t, "ing/web", "--yes")
	t.Cleanup(func() { lab.Must(t, "lab", "heal") })
	lab.Must(t, "lab", "inject", "vxlan-dropped")
	c := s.check(t, "ing/web", "--yes")
	g.Expect(c.Stderr).To(ContainSubstring("each of linux-1, windows-2, windows-3."))
	g.Expect(c.Findings).To(HaveExactElements(And(HaveField("ID", "overlay-port-blocked"), HaveField("Nodes", ConsistOf("windows-1")))), c.String)
	s.expectNothingLeft(t)
}

// BenchmarkLabCheck times the whole command, its clean-up included.
func BenchmarkLabCheck(b *testing.B) {
	s := openShop(b)
	timeChecks := func(b *testing.B, cause string) {
		for b.Loop() {
			c := s.check(b, "ing/web", "--yes")
			NewWithT(b).Expect(c.cause()).To(Equal(cause), c.String)
		}
	}
	b.Run("sound", func(b *testing.B) { timeChecks(b, "") })
	// The delay of rules-late shows only once.
	for _, f := range slices.DeleteFunc(clusterFaults(b), func(f fault) bool { return len(f.Fails) == 0 }) {
		b.Run(f.Name, func(b *testing.B) {
			s.breakCluster(b, f)
			timeChecks(b, f.Findings[0])
		})
	}
	timeMistake := func(name, change, cause string) {
		s.Shell(b, change)
		s.await(b, cause, "ing/web", "--yes")
		b.Run(name, func(b *testing.B) { timeChecks(b, cause) })
	}
	timeMistake("with a control backend", runScript("while ($true) { Start-Sleep -Seconds 3600 }"), "nothing-listens-on-port")
	timeMistake("reading is enough", patch("svc/web", "/spec/selector/app", `"wbe"`), "service-selector-matches-nothing")
}
