package diagnose

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestAnIntermittentFaultHasItsRateDirectionAndNode(t *testing.T) {
	lossy := result.Path{Outcome: result.Lossy, Samples: &result.Samples{Taken: 300, Failed: 30}}
	const connections = "intermittent-connection-failures error possible"
	for _, test := range []struct {
		want, says string
		twoNodes   bool
		fault      func(trial) bool
	}{
		{connections + " windows-1", "intermittent fault from other nodes to node windows-1. There, 10% of the samples sent between pods failed.", false,
			func(t trial) bool {
				return t.remote() && t.To == "windows-1" && t.is("pod-to-pod/tcp") || t.is("loadbalancer") && t.To[0] == 'l'
			}},
		{connections + " windows-2", "10% of the samples sent to ClusterIPs", false, func(t trial) bool { return t.is("clusterip") && t.From == "windows-2" }},
		{connections + " windows-1 windows-2", "from Linux nodes to Windows nodes", false,
			func(t trial) bool { return t.is("pod-to-pod/tcp") && t.From[0] == 'l' && t.To[0] == 'w' }},
		{connections, "from outside to Windows nodes", false, func(t trial) bool { return t.is("loadbalancer", "ingress") && t.To[0] == 'w' }},
		{connections + " linux-1 windows-1", "from node linux-1 to node windows-1", true,
			func(t trial) bool { return t.remote() && t.is("pod-to-pod/tcp") && t.To == "windows-1" }},
		{connections + " windows-1", "to node windows-1", true, func(t trial) bool { return t.is("pod-to-pod/tcp") && t.To == "windows-1" }},
		{"intermittent-dns-failures error possible windows-1", "from node windows-1.", true, func(t trial) bool { return t.is("dns") && t.From == "windows-1" }},
		{"intermittent-dns-failures error possible", "everywhere", false, func(t trial) bool { return t.is("dns") }},
	} {
		s := healthy(t)
		s.Nodes = slices.DeleteFunc(s.Nodes, func(node corev1.Node) bool { return test.twoNodes && strings.HasSuffix(node.Name, "-2") })
		findings := Findings(simulate(s, lossy, test.fault))
		NewWithT(t).Expect(headlines(findings)).To(HaveExactElements(test.want), test.says)
		NewWithT(t).Expect(wording(findings)).To(ContainSubstring(test.says))
	}
}

func TestALargeTransferThatWorksAtTimesIsNoMTUFault(t *testing.T) {
	atTimes := result.Path{Outcome: result.Timeout, FirstSuccessSeconds: new(1.0)}
	findings := Findings(simulate(healthy(t), atTimes, func(t trial) bool { return t.is("pod-to-pod/large") && t.touches("windows-1") }))
	NewWithT(t).Expect(headlines(findings)).To(HaveExactElements("packet-loss error possible windows-1"))
}
