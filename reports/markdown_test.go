package reports

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// gated is a run that passed around an upgrade, with windows-1 as its target.
func gated() *result.Report {
	report := sample.Healthy(2)
	report.Cluster.Components, report.Cluster.Nodes[2].Target = sample.Components(), true
	report.Cluster.Nodes[3].Untested = "cordoned"
	report.Specs = append(report.Specs,
		result.Spec{Name: "from a node", State: result.Skipped, SkipKind: result.SkipOptIn, Message: "host networking is opt-in"},
		result.Spec{
			Name: "the command", Stage: result.StageDisruption, Check: result.CheckDuring, State: result.Passed, Warnings: []string{"it was slow"},
			Paths:   []result.Path{{From: "linux-1", To: "windows-1", Outcome: result.OK, Outage: &result.Outage{Seconds: 19.4, ConnectionCut: true}}},
			Metrics: []result.Metric{{Name: result.MetricConnectionsCut, Value: 1, Unit: result.Count}, {Name: result.MetricOutage, Value: 19.4, Unit: result.Seconds}},
		})
	report.Groups = result.GroupByTarget(report.Specs, report.Cluster.Nodes)
	report.BeforeAndAfter = &result.Comparison{Unchanged: 18, Environment: []result.Difference{{Name: "CNI", Old: "flannel v0.28.4", New: "flannel v0.28.11"}}}
	return report
}

func TestEveryFormatHasWhatAChangeTicketNeeds(t *testing.T) {
	report := gated()
	files := writeTo(t, t.TempDir(), report)
	for _, text := range []string{contentOf(t, files.markdown), contentOf(t, files.html), summaryOf(t, report)} {
		wantInOrder(t, text, "Targets and peers", "target", "windows 10.0.20348.2762", "windows-1", "0 of 30", "peer", "linux-1, linux-2")
		wantInOrder(t, text, "19.4 s", "1 of 1", "flannel v0.28.4", "flannel v0.28.11")
		for _, part := range []string{"it was slow", "host networking is opt-in", "cordoned", "No regression", "stand-ins"} {
			NewWithT(t).Expect(text).To(ContainSubstring(part))
		}
	}
	wantInOrder(t, contentOf(t, files.markdown), "## hybrid-e2e: pass", "### Tested", "### Not tested", "| dns | Deployment kube-system/coredns | 2 | registry.example/coredns:v1.12.1 |")
	NewWithT(t).Expect(publishedSchema(t).Validate(documentAt(t, files.json))).To(Succeed())
}

func TestABrokenTargetLeavesItsPeersFiguresClean(t *testing.T) {
	report := sample.Cut(2, "timeout")
	report.Cluster.Nodes[2].Target = true
	NewWithT(t).Expect(result.GroupByTarget(report.Specs, report.Cluster.Nodes)).To(HaveExactElements(
		And(HaveField("Nodes", ConsistOf("windows-1")), HaveField("Broken", 12)),
		And(HaveField("Nodes", ConsistOf("windows-2")), HaveField("Broken", 0), HaveField("Paths", 21)),
		And(HaveField("OS", result.Linux), HaveField("Broken", 0)),
	))
}
