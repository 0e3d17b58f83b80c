package qualify

import (
	"context"
	"errors"
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/setupfailure"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// bench stands for a provider and the suites, and records what is asked of them.
type bench struct {
	Options
	calls   []string
	running Cell
	// alter changes the passing report of version v2.
	alter func(*result.Report)
}

func newBench(t *testing.T, matrix Matrix) *bench {
	t.Helper()
	matrix.CNI = "calico"
	cells, err := matrix.Cells()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	b := &bench{alter: func(*result.Report) {}}
	b.Options = Options{Provider: "azure", ClusterName: "qualify-0", Cells: cells, Dir: t.TempDir(), Progress: io.Discard, Test: b.test}
	b.Check, b.Warnings = func(context.Context, Cell) error { return nil }, func(Cell) []string { return nil }
	b.Up = func(_ context.Context, cell Cell) (*Cluster, error) {
		b.calls, b.running = append(b.calls, "up "+cell.Version), cell
		if cell.Version == "unreleased" {
			return nil, errors.New("no such release")
		}
		if cell.Version == "crashing" {
			return nil, &setupfailure.Error{Stage: setupfailure.CNI, Cause: errors.New("calico-node exited with status 1"), Snapshot: &diagnose.Snapshot{}}
		}
		return &Cluster{}, nil
	}
	b.Down = func(ctx context.Context, _ Cell) error {
		b.calls = append(b.calls, "down")
		return ctx.Err()
	}
	return b
}

func (b *bench) test(_ context.Context, _ *Cluster, dir string) error {
	report := &result.Report{
		Run: result.Run{ID: "id", Profile: "extended"},
		Cluster: result.Cluster{
			CNI: result.CNI{Name: "calico", Version: b.running.Version}, KubernetesVersion: b.running.Kubernetes,
			Nodes: []result.Node{{Name: "w", OS: result.Windows, OSImage: "Windows Server " + b.running.Windows, Build: "10.0.1.1"}},
		},
		Specs: []result.Spec{
			{Name: "tcp", State: result.Passed},
			{Name: "udp", State: result.Passed},
			{Name: "sctp", State: result.Skipped, SkipKind: result.SkipWindowsLimit},
		},
	}
	if b.running.Version == "v2" {
		b.alter(report)
	}
	report.Verdict = result.VerdictOf(report.Specs)
	folder, err := reports.OpenFolder(dir, "")
	if err != nil {
		return err
	}
	_, err = folder.Write(report)
	return folder.Finish(err)
}

func (b *bench) run(t *testing.T) *Qualification {
	t.Helper()
	b.calls = nil
	outcome, err := Run(t.Context(), b.Options)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return outcome
}
