package qualify

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestAVersionThatDoesNotStartFailsAndIsARegression(t *testing.T) {
	g := NewWithT(t)
	b := newBench(t, Matrix{Versions: []string{"v1", "crashing", "v3"}})
	outcome := b.run(t)
	g.Expect(outcome.ExitStatus(false)).To(Equal(exit.Failure))
	crashing := outcome.Cells[1]
	g.Expect(crashing.Verdict).To(Equal(result.VerdictFail))
	g.Expect(crashing.Reasons).To(HaveExactElements(ContainSubstring("calico-node exited with status 1")))
	g.Expect(crashing.Comparison).To(And(HaveField("Regressed", true), HaveField("Changes", HaveLen(1))))
	g.Expect(crashing.Comparison.Environment).NotTo(ContainElement(HaveField("Name", "CNI")))
	g.Expect(outcome.Cells[2].ComparedWith).To(Equal("calico-v1"))
	wantInFile(t, filepath.Join(b.Dir, "calico-crashing", "junit_01.xml"), "the CNI starts on every node")
	g.Expect(filepath.Join(b.Dir, "calico-crashing", "bundle.tar.gz")).To(BeARegularFile())
}

func TestEveryCellIsCheckedBeforeTheFirstIsMade(t *testing.T) {
	b := newBench(t, Matrix{Versions: []string{"v1", "v2"}})
	b.Check = func(_ context.Context, cell Cell) error {
		if cell.Version == "v2" {
			return errors.New("the server has no such file")
		}
		return nil
	}
	_, err := Run(t.Context(), b.Options)
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("calico-v2: the server has no such file")))
	NewWithT(t).Expect(exit.Status(err)).To(Equal(exit.BadUsage))
	b.wantCalls(t, "")
}

func TestWhatAProviderCannotHaveAndItsWarningsStandInTheTable(t *testing.T) {
	b := newBench(t, Matrix{Versions: []string{"v2"}})
	b.Cannot, b.Warnings = []string{"dual-stack"}, func(Cell) []string { return []string{"it is not tested there"} }
	b.alter = func(r *result.Report) {
		r.Specs[0] = result.Spec{Name: "ipv6", State: result.Skipped, SkipKind: result.SkipLacking, Lacks: "dual-stack"}
	}
	NewWithT(t).Expect(b.run(t).ExitStatus(true)).To(Equal(exit.OK))
	wantInFile(t, filepath.Join(b.Dir, tableFile), "clusters: dual-stack")
	wantInFile(t, filepath.Join(b.Dir, tableFile), "it is not tested there")
}
