//go:build lab && full

package lab_test

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/apiproxy"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// A few stages are enough to show how a run bears trouble.
const briefFocus = `clusterip\] TCP from linux to windows`

func createsPod(r *http.Request) bool {
	return r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/pods")
}

func opensStream(r *http.Request) bool { return slices.Contains(r.URL.Query()["command"], "session") }

func namespaceOf(r *http.Request) string { return strings.Split(r.URL.Path, "/")[4] }

// before acts once, and holds back every matching request until it has.
func before(matches func(*http.Request) bool, act func()) apiproxy.Hook {
	var once sync.Once
	return func(_ http.ResponseWriter, r *http.Request) bool {
		if matches(r) {
			once.Do(act)
		}
		return false
	}
}

func expectNetworkNotBlamed(t *testing.T, run labtest.Run, because string) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(run.Status).To(Equal(3), run.String)
	g.Expect(run.Report.Verdict).To(Equal(result.VerdictError))
	g.Expect(run.Report.Specs).To(ContainElement(HaveField("Message", MatchRegexp(because))), run.String)
	for _, spec := range run.Report.Specs {
		g.Expect(spec.Paths).NotTo(ContainElement(HaveField("Outcome", Satisfy(result.Outcome.Broken))), spec.Name)
	}
}

func TestSurviveAnAPIServerInTrouble(t *testing.T) {
	refuse := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(status)
		}
	}
	for name, trouble := range map[string]http.HandlerFunc{
		"throttling": refuse(http.StatusTooManyRequests),
		"stalling":   func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"watches expired": func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Get("watch") == "" {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(`{"type":"ERROR","object":{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410}}`))
		},
	} {
		t.Run(name, func(t *testing.T) {
			lab := labtest.Shared(t)
			var proxy *apiproxy.Proxy
			var until, spoiled atomic.Int64
			// Once as the pods are made and once as probing starts, every connection is cut and a spell of trouble begins.
			spell := func() {
				until.Store(time.Now().Add(3 * time.Second).UnixNano())
				proxy.Cut()
			}
			atPods, atProbes := before(createsPod, spell), before(opensStream, spell)
			proxy = apiproxy.Start(t, lab.Kubeconfig(t), nil, func(w http.ResponseWriter, r *http.Request) bool {
				if atPods(w, r) || atProbes(w, r) || time.Now().UnixNano() > until.Load() {
					return false
				}
				spoiled.Add(1)
				trouble(w, r)
				return true
			})
			expectCleanPass(t, lab.Run(t, "--kubeconfig", proxy.Kubeconfig, "--focus", briefFocus, "--wait", "api=3s"))
			NewWithT(t).Expect(spoiled.Load()).To(BeNumerically(">", 2))
		})
	}
}

func TestSurviveARestartOfTheAPIServer(t *testing.T) {
	lab, killed := labtest.Shared(t), 0
	t.Cleanup(func() { lab.Shell(t, "kubectl wait --for=condition=Ready --timeout=2m nodes --all") })
	proxy := apiproxy.Start(t, lab.Kubeconfig(t), nil, before(opensStream, func() {
		for _, pid := range processesNaming(lab.Dir) {
			if name, _ := os.ReadFile("/proc/" + pid + "/comm"); string(name) == "kube-apiserver\n" {
				// The lab starts it again.
				lab.Shell(t, "kill -KILL "+pid)
				killed++
			}
		}
	}))
	run := lab.Run(t, "--kubeconfig", proxy.Kubeconfig, "--focus", briefFocus)
	NewWithT(t).Expect(killed).To(Equal(1))
	NewWithT(t).Expect(run.Report.Verdict).To(Equal(result.VerdictPass), run.String)
}

func TestSurviveCutStreams(t *testing.T) {
	lab := labtest.Shared(t)
	var proxy *apiproxy.Proxy
	var streams atomic.Int64
	proxy = apiproxy.Start(t, lab.Kubeconfig(t), nil, func(_ http.ResponseWriter, r *http.Request) bool {
		// Soon enough to catch the loss probes in flight.
		if opensStream(r) && streams.Add(1) <= 4 {
			time.AfterFunc(250*time.Millisecond, proxy.Cut)
		}
		return false
	})
	expectCleanPass(t, lab.Run(t, "--kubeconfig", proxy.Kubeconfig, "--focus", briefFocus))
	NewWithT(t).Expect(streams.Load()).To(BeNumerically(">", 2), "the two sources opened their streams again")
}

func TestSurviveStreamsThatNeverOpen(t *testing.T) {
	lab := labtest.Shared(t)
	proxy := apiproxy.Start(t, lab.Kubeconfig(t), nil, func(w http.ResponseWriter, r *http.Request) bool {
		if opensStream(r) {
			http.Error(w, "No agent available", http.StatusServiceUnavailable)
		}
		return opensStream(r)
	})
	expectNetworkNotBlamed(t, lab.Run(t, "--kubeconfig", proxy.Kubeconfig, "--focus", briefFocus, "--wait", "reconnect=3s"), "No agent available")
}

func TestSurviveWhatGoesAwayMidRun(t *testing.T) {
	for name, test := range map[string]struct {
		act     func(t *testing.T, lab labtest.Lab, namespace string)
		because string
	}{
		"a backend is evicted": {func(t *testing.T, lab labtest.Lab, namespace string) {
			lab.Shell(t, "kubectl -n "+namespace+" delete pod backend-windows-1")
		}, "evicted or deleted"},
		"an agent's pod is evicted": {func(t *testing.T, lab labtest.Lab, namespace string) {
			lab.Shell(t, "kubectl -n "+namespace+" delete pod client-linux-1")
		}, "client-linux-1"},
		"a node dies": {func(t *testing.T, lab labtest.Lab, _ string) {
			dropOn(t, lab, "windows-1", "meta l4proto { tcp, udp }")
		}, "lost touch with the node windows-1|windows-1 became"},
		"a node leaves": {func(t *testing.T, lab labtest.Lab, _ string) {
			saved := t.TempDir() + "/node.json"
			t.Cleanup(func() { lab.Shell(t, "kubectl create -f "+saved) })
			lab.Shell(t, "kubectl get node windows-1 -o json > "+saved+"; kubectl delete node windows-1")
			dropOn(t, lab, "windows-1", "udp dport 4789")
		}, "windows-1 left the cluster"},
	} {
		t.Run(name, func(t *testing.T) {
			lab := labtest.Shared(t)
			t.Cleanup(func() { lab.Shell(t, "kubectl wait --for=condition=Ready --timeout=2m nodes --all") })
			var once sync.Once
			proxy := apiproxy.Start(t, lab.Kubeconfig(t), nil, func(_ http.ResponseWriter, r *http.Request) bool {
				if opensStream(r) {
					once.Do(func() { test.act(t, lab, namespaceOf(r)) })
				}
				return false
			})
			run := lab.Run(t, "--kubeconfig", proxy.Kubeconfig, "--focus", briefFocus, "--wait", "reconnect=3s", "--wait", "pod-path=3s", "--wait", "diagnosis=3s")
			expectNetworkNotBlamed(t, run, test.because)
			if strings.HasPrefix(name, "a node") {
				NewWithT(t).Expect(run.Report.Findings).To(ContainElement(And(HaveField("ID", "node-lost-during-run"), HaveField("Nodes", ConsistOf("windows-1")))), run.String)
			}
		})
	}
}

func TestSurviveANodeThatJoinsMidRun(t *testing.T) {
	lab := labtest.Shared(t)
	t.Cleanup(func() { lab.Shell(t, "kubectl delete node newcomer") })
	proxy := apiproxy.Start(t, lab.Kubeconfig(t), nil, before(createsPod, func() {
		lab.Shell(t, `echo '{"apiVersion":"v1","kind":"Node","metadata":{"name":"newcomer","labels":{"kubernetes.io/os":"windows"}}}' | kubectl create -f -`)
	}))
	run := lab.Run(t, "--kubeconfig", proxy.Kubeconfig, "--focus", briefFocus)
	NewWithT(t).Expect(run.Report).To(And(HaveField("Verdict", result.VerdictPass), HaveField("Cluster.Nodes", HaveLen(4))), run.String)
}

func TestSurviveRefusalsWhichAreTheMessage(t *testing.T) {
	for because, refuse := range map[string]string{
		"exceeded quota: tight": `kubectl -n NAMESPACE create quota tight --hard=pods=0
			kubectl -n NAMESPACE wait --for=jsonpath='{.status.hard.pods}'=0 quota/tight`,
		`failed calling webhook "refuses.hybrid-e2e.test"`: `sed s/NAME/NAMESPACE/ testdata/webhook.yaml | kubectl create -f -
			until ! kubectl -n NAMESPACE run trial --image=none --dry-run=server; do :; done`,
	} {
		t.Run(strings.Fields(because)[1], func(t *testing.T) {
			lab := labtest.Shared(t)
			t.Cleanup(func() { lab.Shell(t, "kubectl delete validatingwebhookconfiguration refuses --ignore-not-found") })
			run := lab.Run(t, "--kubeconfig", beforeFirstPod(t, lab, refuse), "--focus", "themselves to windows", "--wait", "reconnect=3s")
			expectNetworkNotBlamed(t, run, because)
		})
	}
}

func TestSurviveRefusedHostNetworkingWhichSkipsOnlyItsSpecs(t *testing.T) {
	lab := labtest.Shared(t)
	kubeconfig := beforeFirstPod(t, lab, "kubectl label --overwrite namespace NAMESPACE pod-security.kubernetes.io/enforce=baseline")
	run := lab.Run(t, "--kubeconfig", kubeconfig, "--focus", "themselves to windows")
	NewWithT(t).Expect(specsIn(run, result.Skipped)).To(ConsistOf(HaveField("Lacks", "host-network")), run.String)
	expectOneRefusal(t, run, `violates PodSecurity "baseline.*host namespaces`, "--namespace")
}

func TestSurviveForcedRestrictedPodSecurityWithoutIIS(t *testing.T) {
	lab, g := labtest.Shared(t), NewWithT(t)
	kubeconfig := beforeFirstPod(t, lab, "kubectl label --overwrite namespace NAMESPACE pod-security.kubernetes.io/enforce=restricted")
	run := lab.Run(t, "--kubeconfig", kubeconfig, "--focus", "IIS is reached from outside")

	g.Expect(run.Report.Verdict).To(Equal(result.VerdictPartial), run.String)
	g.Expect(run.Report.Specs).NotTo(ContainElement(And(HaveField("Stage", result.StageIIS), HaveField("Lacks", Not(Equal("iis"))))))
	g.Expect(run.Report.Specs[len(run.Report.Specs)-1]).To(And(HaveField("Stage", result.StageLoadBalancer), HaveField("State", result.Passed)))
}

// beforeFirstPod returns a kubeconfig with which the script runs once the run's NAMESPACE exists, and before any pod does.
func beforeFirstPod(t *testing.T, lab labtest.Lab, script string) string {
	var once sync.Once
	return apiproxy.Start(t, lab.Kubeconfig(t), nil, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/leases") {
			once.Do(func() { lab.Shell(t, strings.ReplaceAll(script, "NAMESPACE", strings.Split(r.URL.Path, "/")[5])) })
		}
		return false
	}).Kubeconfig
}
