package compare

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestWhatChangedInTheCluster(t *testing.T) {
	for want, change := range map[string]func(*result.Cluster){
		"ConfigMap kube-flannel/kube-flannel-cfg: net-conf.json: Backend.Port: 4789 -> 8472":     func(c *result.Cluster) { c.Components[0].Settings[0].Value = "8472" },
		"ConfigMap kube-flannel/kube-flannel-cfg: present -> (none)":                             func(c *result.Cluster) { c.Components = c.Components[1:] },
		"Deployment kube-system/coredns: replicas: 2 -> 1":                                       func(c *result.Cluster) { *c.Components[1].Replicas = 1 },
		"Deployment kube-system/coredns: flag -conf of coredns: /etc/coredns/Corefile -> (none)": func(c *result.Cluster) { c.Components[1].Containers[0].Flags = nil },
		"Deployment kube-system/coredns: variable DNS_X of coredns: (none) -> 1": func(c *result.Cluster) {
			c.Components[1].Containers[0].Env = []result.Setting{{Name: "DNS_X", Value: "1"}}
		},
		"build of windows-1: 10.0.20348.2762 -> 10.0.20348.4294": func(c *result.Cluster) { c.Nodes[2].Build = "10.0.20348.4294" },
	} {
		before, after := sample.Night(sample.Healthy(2), 0), sample.Night(sample.Healthy(2), 0)
		before.Cluster.Nodes, after.Cluster.Nodes = sample.Healthy(2).Cluster.Nodes, sample.Healthy(2).Cluster.Nodes
		change(&after.Cluster)
		NewWithT(t).Expect(layout.Differences(Environment(before, after))).To(ContainElement(want))
	}
}

func TestWhatWasNotRecordedHasNotChanged(t *testing.T) {
	whole, unread := sample.Night(sample.Healthy(2), 0), sample.Night(sample.Healthy(2), 1)
	unread.Cluster.Components, unread.Cluster.UnreadKinds = unread.Cluster.Components[:1], []string{"Deployment"}
	for _, other := range []*result.Report{unread, sample.Healthy(2)} {
		NewWithT(t).Expect(Environment(whole, other)).To(BeEmpty())
		NewWithT(t).Expect(Environment(other, whole)).To(BeEmpty())
	}
}

func TestThePassesOfARunHaveTheOutageBetweenThem(t *testing.T) {
	measuring := func(seconds float64, failedSamples int) *result.Report {
		report := sample.Healthy(2)
		report.Specs[3].Samples = &result.Samples{Taken: 200, Failed: failedSamples}
		report.Specs = append(report.Specs, result.Spec{
			Name: "latency", Stage: result.StagePath, State: result.Passed, Labels: []string{"windows"},
			Metrics: []result.Metric{{Name: result.MetricRequestMedian, Value: seconds, Unit: result.Seconds}},
		})
		return report
	}
	during := result.Spec{Name: "during", State: result.Passed, Metrics: []result.Metric{{Name: result.MetricOutage, Value: 19.4, Unit: result.Seconds}}}
	comparison := Passes(measuring(0.001, 0), measuring(0.02, 3), []result.Spec{during})
	NewWithT(t).Expect(layout.Differences(comparison.Figures)).To(ContainElements(
		"longest outage: (none) -> 19.4s", "failure rate: 0% -> 1.5%", "request latency: 1.00ms -> 20ms"))
	NewWithT(t).Expect(comparison.Changes).To(HaveExactElements(HaveField("Kind", Slower)))
}
