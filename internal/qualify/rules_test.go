package qualify

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func lackPolicies(r *result.Report) {
	r.Specs[1] = result.Spec{Name: "udp", State: result.Skipped, SkipKind: result.SkipLacking, Lacks: "policy"}
}

func TestWhatKeepsACellFromQualifying(t *testing.T) {
	g := NewWithT(t)
	for reason, test := range map[string]struct {
		alter  func(*result.Report)
		status int
	}{
		"1 of its specs failed":       {func(r *result.Report) { r.Specs[0].State = result.Failed }, exit.Failure},
		"skipped for lack of policy":  {lackPolicies, exit.OK},
		"1 of its specs were skipped": {func(r *result.Report) { r.Specs[2].SkipKind = result.SkipOptIn }, exit.OK},
		"ran calico v1, v2, not":      {func(r *result.Report) { r.Cluster.CNI.Version = "v1, v2" }, exit.Failure},
		"ran flannel":                 {func(r *result.Report) { r.Cluster.CNI.Name = "flannel" }, exit.Failure},
		"could not be read":           {func(r *result.Report) { r.Cluster.CNI.Version = "" }, exit.Failure},
		"ran Kubernetes v1.35.0":      {func(r *result.Report) { r.Cluster.KubernetesVersion = "v1.35.0" }, exit.Failure},
		"Server 2019, not 2022":       {func(r *result.Report) { r.Cluster.Nodes[0].OSImage = "Windows Server 2019" }, exit.Failure},
		"stand-ins":                   {func(r *result.Report) { r.Cluster.Nodes[0].StandIn = true }, exit.OK},
		"narrowed":                    {func(r *result.Report) { r.Run.Skip = "dns" }, exit.OK},
		"the profile was core":        {func(r *result.Report) { r.Run.Profile = "core" }, exit.OK},
		"not tested":                  {func(r *result.Report) { r.Cluster.Nodes[0].Untested = "cordoned" }, exit.OK},
		"no Windows node":             {func(r *result.Report) { r.Cluster.Nodes = nil }, exit.OK},
		"interrupted":                 {func(r *result.Report) { r.Interrupted = true }, exit.CouldNotRun},
	} {
		b := newBench(t, Matrix{Versions: []string{"v2"}, Kubernetes: []string{"v1.36.1"}, Windows: []string{"2022"}})
		b.alter = test.alter
		outcome := b.run(t)
		got := strings.Join(outcome.Cells[0].Reasons, "; ")
		g.Expect(outcome.Qualified).To(BeFalse(), "want the reason %q, got %q", reason, got)
		g.Expect(got).To(ContainSubstring(reason))
		g.Expect(outcome.ExitStatus(false)).To(Equal(test.status), reason)
		g.Expect(outcome.ExitStatus(true)).NotTo(Equal(exit.OK), reason)
	}
}

func TestPassingCellsQualifyAndAreComparedWithinTheirWindowsVersion(t *testing.T) {
	g := NewWithT(t)
	outcome := newBench(t, Matrix{Versions: []string{"v1", "v2"}, Windows: []string{"2022", "2025"}}).run(t)
	NewWithT(t).Expect(outcome.Qualified).To(BeTrue(), "%v", outcome.remarks())
	NewWithT(t).Expect(outcome.ExitStatus(true)).To(Equal(exit.OK))
	third, fourth := outcome.Cells[2], outcome.Cells[3]
	g.Expect(third.Comparison).To(BeNil())
	g.Expect(fourth.ComparedWith).To(Equal("calico-v1_windows-2025"))
}

func TestAWindowsUpdateBetweenCellsDisqualifiesBoth(t *testing.T) {
	b := newBench(t, Matrix{Versions: []string{"v1", "v2"}})
	b.alter = func(r *result.Report) { r.Cluster.Nodes[0].Build = "10.0.1.2" }
	for _, row := range b.run(t).Cells {
		NewWithT(t).Expect(row.Qualified).To(BeFalse(), row.Name())
		NewWithT(t).Expect(row.Reasons[0]).To(ContainSubstring("different Windows images"))
	}
}

func TestCellsThatAllMixTheSameWindowsImagesQualify(t *testing.T) {
	b := newBench(t, Matrix{Versions: []string{"v2"}, Kubernetes: []string{"1.33.0", "1.34.0"}})
	b.alter = func(r *result.Report) {
		r.Cluster.Nodes = append(r.Cluster.Nodes, result.Node{Name: "older", OS: result.Windows, OSImage: "Windows Server 2019", Build: "10.0.0.1"})
	}
	NewWithT(t).Expect(b.run(t).Cells).To(HaveEach(HaveField("Reasons", BeEmpty())))
}

func TestADeclaredLackIsExcusedAndShown(t *testing.T) {
	b := newBench(t, Matrix{Versions: []string{"v2"}})
	b.alter, b.NotApplicable = lackPolicies, []string{"policy"}
	outcome := b.run(t)
	NewWithT(t).Expect(outcome.Qualified).To(BeTrue())
	NewWithT(t).Expect(outcome.remarks()).To(HaveExactElements("Declared not applicable: policy."))
}

func TestBadMatrices(t *testing.T) {
	g := NewWithT(t)
	for want, matrix := range map[string]Matrix{
		"no version":       {},
		"twice":            {Versions: []string{"v1", "1"}},
		"is not a version": {Versions: []string{"../v1"}},
		"not among":        {Versions: []string{"v1"}, Registries: map[string]string{"v2": "example.test"}},
		"limit":            {Versions: make([]string, 11), Kubernetes: make([]string, 10)},
	} {
		matrix.CNI = "calico"
		_, err := matrix.Cells()
		g.Expect(err).To(HaveOccurred())
		g.Expect(err.Error()).To(ContainSubstring(want))
	}
}
