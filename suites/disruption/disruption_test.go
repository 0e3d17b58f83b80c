package disruption

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// monitorLog writes a change for each word, one second after another.
func monitorLog(words string) string {
	var log strings.Builder
	for i, word := range strings.Fields(words) {
		change := agent.Change{
			Address: "a", At: time.Unix(int64(100+i), 0), Up: word == "up" || word == "held",
			Held: word == "held" || word == "cut" || word == "stalled", Stalled: word == "stalled",
		}
		if word == "-" {
			change.Address = "another"
		}
		_ = json.NewEncoder(&log).Encode(change)
	}
	return "noise\n" + log.String()
}

func TestAMonitorsLogGivesTheLongestOutage(t *testing.T) {
	g := NewWithT(t)
	for words, want := range map[string]string{
		"- -":                     "up=true 0s cut=false",
		"down up down - - up":     "up=true 3s cut=false",
		"stalled down - up held":  "up=true 2s cut=false",
		"stalled":                 "up=true 0s cut=true",
		"cut held":                "up=true 0s cut=true",
		"down up down - - - - - ": "up=false 1s cut=false",
	} {
		h := replay(readChanges(monitorLog(words)), "a", history{up: true, flowing: true})
		g.Expect(fmt.Sprintf("up=%t %s cut=%t", h.up, h.longest, h.cut || h.stalled)).To(Equal(want), words)
	}
	h := replay(readChanges(monitorLog("down up")), "a", history{downSince: time.Unix(90, 0)})
	g.Expect(h.longest).To(BeEquivalentTo(11*time.Second), "a monitor that was restarted shows an outage of %s", h.longest)
}

func FuzzReadChanges(f *testing.F) {
	f.Add(monitorLog("down up held stalled cut"))
	f.Fuzz(func(t *testing.T, log string) {
		g := NewWithT(t)
		h := replay(readChanges(log), "a", history{})
		g.Expect(h.longest).To(BeNumerically(">=", 0))
		g.Expect(h.up && !h.downSince.IsZero()).To(BeFalse(), "got %+v", h)
	})
}

func agentPod(name, ownerKind, owner string, ready corev1.ConditionStatus) corev1.Pod {
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), OwnerReferences: []metav1.OwnerReference{
			{Kind: ownerKind, Name: owner, UID: types.UID(owner), Controller: new(true)},
		}},
		Spec:   corev1.PodSpec{HostNetwork: true, Containers: []corev1.Container{{Image: "registry.example/" + owner + ":v1"}}},
		Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}},
	}
}

func TestOnlyTheAgentsOwnDaemonSetPodsAreDeleted(t *testing.T) {
	g := NewWithT(t)
	pods := []corev1.Pod{
		agentPod("kube-proxy-windows-a", "DaemonSet", "kube-proxy-windows", "True"), agentPod("kube-proxy-static", "Node", "n", "True"),
		agentPod("calico-node-b", "DaemonSet", "calico-node", "True"), agentPod("calico-typha-c", "ReplicaSet", "typha", "True"),
		agentPod("fluent-bit-d", "DaemonSet", "fluent-bit", "True"), {ObjectMeta: metav1.ObjectMeta{Name: "flannel-by-hand"}},
	}
	// A tenant's DaemonSets: one whose name only begins like an agent's, and two with an agent's very name.
	offTheHost, otherImage := agentPod("calico-node-e", "DaemonSet", "calico-node", "True"), agentPod("canal-f", "DaemonSet", "canal", "True")
	offTheHost.Spec.HostNetwork = false
	pods = append(pods, agentPod("canal-server-g", "DaemonSet", "canal-server", "True"), offTheHost, otherImage)
	for want, agent := range map[string]nodeAgent{"kube-proxy-windows-a": kubeProxy, "calico-node-b": cniAgent} {
		got := agent.among(slices.Clone(pods))
		g.Expect(got).To(HaveLen(1), agent.name)
		g.Expect(got[0].Name).To(Equal(want), agent.name)
	}
	old := pods[2:3:3]
	g.Expect(unreplaced(old, old)).NotTo(BeEmpty())
	g.Expect(unreplaced(old, []corev1.Pod{agentPod("calico-node-e", "DaemonSet", "calico-node", "False")})).NotTo(BeEmpty())
	g.Expect(unreplaced(old, []corev1.Pod{agentPod("calico-node-e", "DaemonSet", "calico-node", "True")})).To(BeEmpty())
}

func TestALargeClusterHasFewVictimsAndWatchers(t *testing.T) {
	g := NewWithT(t)
	var nodes []*corev1.Node
	for i := range 600 {
		labels := map[string]string{corev1.LabelOSStable: "linux"}
		if i >= 300 {
			labels = map[string]string{corev1.LabelOSStable: "windows", corev1.LabelWindowsBuild: []string{"10.0.17763", "10.0.20348"}[i%2]}
		} else if i != 200 {
			labels["node-role.kubernetes.io/control-plane"] = ""
		}
		nodes = append(nodes, &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("n", i), Labels: labels},
			Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
		})
	}
	run := &T{Env: &Env{Set: &fixtures.Set{Layout: fixtures.NewLayout(nodes, cluster.Scope{}, 0)}, Disruption: &Disruption{}}}
	linux, windows := targetNodes(run.Env, result.Linux), targetNodes(run.Env, result.Windows)
	g.Expect(linux).To(HaveLen(1))
	g.Expect(linux[0].Name).To(Equal("n200"))
	g.Expect(windows).To(HaveLen(2))
	g.Expect(windows[0].Build).NotTo(Equal(windows[1].Build))
	watched := watchedNodes(run, linux[0])
	NewWithT(t).Expect(watched).To(And(HaveLen(13), ContainElement(BeIdenticalTo(linux[0]))))
	PinTargetNodes(run.Env)
	linux[0].Unready, windows[0].Unready = "it did not come back", "it did not come back"
	g.Expect(slices.Concat(targetNodes(run.Env, result.Linux), targetNodes(run.Env, result.Windows))).To(HaveExactElements(windows[1:]))
	run.Disruption.Nodes = []string{"n0"}
	named := targetNodes(run.Env, result.Linux)
	g.Expect(named).To(HaveLen(1))
	g.Expect(named[0].Name).To(Equal("n0"))
	g.Expect(targetNodes(run.Env, result.Windows)).To(BeEmpty())
}

func TestWhatTheRestartScriptReportsDecidesThePath(t *testing.T) {
	g, services := NewWithT(t), []string{"hns"}
	g.Expect(judgeRestart(fixtures.TaskReport{Restarted: services}, services).Outcome).To(Equal(result.OK))
	g.Expect(judgeRestart(fixtures.TaskReport{}, services)).To(And(HaveField("Outcome", result.PathSkipped), HaveField("Detail", ContainSubstring("named hns"))))
	g.Expect(judgeRestart(fixtures.TaskReport{Error: "cannot be stopped"}, services)).To(Equal(probe.Observation{Outcome: result.NotReady, Detail: "cannot be stopped"}))
}
