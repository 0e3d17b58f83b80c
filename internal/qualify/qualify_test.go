package qualify

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func (b *bench) wantCalls(t *testing.T, want string) {
	t.Helper()
	NewWithT(t).Expect(strings.Join(b.calls, ", ")).To(Equal(want))
}

func wantInFile(t *testing.T, path, want string) {
	t.Helper()
	g := NewWithT(t)
	content, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred(), path)
	g.Expect(string(content)).To(ContainSubstring(want), path)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
}

func TestItGoesOnAfterACellFailsAndRetriesOnlyWhatWasNotTested(t *testing.T) {
	g := NewWithT(t)
	b := newBench(t, Matrix{Versions: []string{"v1", "unreleased", "v2", "v3"}})
	b.alter = func(r *result.Report) { r.Specs[0].State = result.Failed }
	outcome := b.run(t)

	b.wantCalls(t, "up v1, down, up unreleased, down, up v2, down, up v3, down")
	failed := outcome.Cells[2]
	g.Expect(failed.ComparedWith).To(Equal("calico-v1"))
	g.Expect(failed.Comparison.Regressed).To(BeTrue(), "the failed cell is %+v", failed)
	g.Expect(outcome.ExitStatus(false)).To(Equal(exit.Failure))
	wantInFile(t, filepath.Join(b.Dir, "calico-unreleased", "junit_01.xml"), `<error message="no such release"`)
	wantInFile(t, filepath.Join(b.Dir, tableFile), "| calico-v3 | v3 | - | 10.0.1.1 | pass | 2 | 0 | 0 | 0 | 1 | - | - | - | no | yes |")

	b.run(t)
	b.wantCalls(t, "up unreleased, down")
}

func TestAnInterruptRemovesTheClusterAndIsResumed(t *testing.T) {
	g := NewWithT(t)
	b := newBench(t, Matrix{Versions: []string{"v1", "v2", "v3"}})
	ctx, interrupt := context.WithCancel(t.Context())
	b.alter = func(r *result.Report) {
		r.Interrupted = true
		interrupt()
	}
	_, err := Run(ctx, b.Options)
	g.Expect(err).To(MatchError(context.Canceled))
	b.wantCalls(t, "up v1, down, up v2, down")

	b.alter = func(*result.Report) {}
	g.Expect(b.run(t).Qualified).To(BeTrue(), "the resumed qualification did not pass")
	b.wantCalls(t, "up v2, down, up v3, down")
}

func TestAClusterThatWasLeftIsRemovedFirst(t *testing.T) {
	g := NewWithT(t)
	b := newBench(t, Matrix{Versions: []string{"v1", "v2"}})
	stuck := b.Options
	stuck.Down = func(context.Context, Cell) error { return errors.New("the cloud is away") }
	_, err := Run(t.Context(), stuck)
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("qualify-0"))
	stuck.Provider = "hyperv"
	_, err = Run(t.Context(), stuck)
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("down --provider azure --name qualify-0"))
	b.run(t)
	b.wantCalls(t, "down, up v2, down")
}

func TestAClusterLeftInARecordOfFormatOneIsRemoved(t *testing.T) {
	b := newBench(t, Matrix{Versions: []string{"v1"}})
	write(t, filepath.Join(b.Dir, "qualification.json"), `{"schemaVersion": 1, "generator": "hybrid-e2e", "qualified": false,
		"provider": "azure", "clusterName": "qualify-0", "clusterLeft": true,
		"cells": [{"cni": "calico", "version": "v1", "inputs": "0123", "qualified": false, "reasons": ["it has not run"]}]}`)
	b.run(t)
	b.wantCalls(t, "down, up v1, down")
}

func TestAResultIsNotKeptOnceItsInputsChange(t *testing.T) {
	g := NewWithT(t)
	manifest := filepath.Join(t.TempDir(), "rc.yaml")
	write(t, manifest, "first")
	b := newBench(t, Matrix{Versions: []string{"v1", "v2"}, Manifests: map[string][]string{"v2": {manifest}}})
	b.run(t)

	write(t, manifest, "second")
	b.run(t)
	b.wantCalls(t, "up v2, down")

	b.Settings = "--focus dns"
	b.run(t)
	b.wantCalls(t, "up v1, down, up v2, down")

	b.Fresh = true
	b.Test = func(context.Context, *Cluster, string) error { return nil }
	row := b.run(t).Cells[0]
	g.Expect(row.Qualified).To(BeFalse(), "an earlier report was taken for this run's: %+v", row)
	g.Expect(row.Reasons[0]).To(ContainSubstring("left no report"))
}

func TestBadFlagsForTheRunStopAtTheFirstCell(t *testing.T) {
	b := newBench(t, Matrix{Versions: []string{"v1", "v2"}})
	b.Test = func(context.Context, *Cluster, string) error { return exit.Usage(errors.New("bad flags")) }
	_, err := Run(t.Context(), b.Options)
	NewWithT(t).Expect(exit.Status(err)).To(Equal(exit.BadUsage))
	b.wantCalls(t, "up v1, down")
}

func TestAnotherToolsFilesAreLeftAlone(t *testing.T) {
	for _, name := range []string{recordFile, tableFile} {
		b := newBench(t, Matrix{Versions: []string{"v1"}})
		write(t, filepath.Join(b.Dir, name), `{"theirs": 1}`)
		_, err := Run(t.Context(), b.Options)
		NewWithT(t).Expect(exit.Status(err)).To(Equal(exit.BadUsage))
		b.wantCalls(t, "")
		wantInFile(t, filepath.Join(b.Dir, name), "theirs")
	}
}
