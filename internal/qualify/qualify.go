// Package qualify tests versions of a CNI, each on a cluster of its own, and says which are fit for release.
// It is handed the functions that make clusters, and knows no provider.
package qualify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/setupfailure"
	"github.com/hybrid-e2e/hybrid-e2e/internal/version"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Cluster is the way into a cell's cluster.
type Cluster struct {
	Kubeconfig, Context string
	// Close, if set, ends the tunnels that Kubeconfig relies on.
	Close func() error
}

// Options describe a qualification.
type Options struct {
	// Provider and ClusterName are recorded, so that a cluster can be removed by hand.
	Provider, ClusterName string
	Cells                 []Cell
	// Dir gets the table, and a report folder for each cell.
	Dir string
	// Settings is all else that bears on a result, such as flags. Results under other settings are not resumed.
	Settings string
	// Fresh runs the cells that have a result too.
	Fresh bool
	// NotApplicable names capabilities, as --require does, whose specs need not pass.
	NotApplicable []string
	// Cannot names those that the provider's clusters can never have, whose specs need not pass either.
	Cannot   []string
	Progress io.Writer

	// Warnings names the mixes of versions in a cell that their makers do not support.
	Warnings func(Cell) []string
	// Check finds what would keep a cell's cluster from being made, and makes nothing.
	Check func(context.Context, Cell) error
	// Up makes a cell's cluster. Down removes the cluster of this qualification, if there is one, whatever its state.
	Up   func(context.Context, Cell) (*Cluster, error)
	Down func(context.Context, Cell) error
	// Test runs the suites and writes their reports to a folder.
	Test func(ctx context.Context, cluster *Cluster, dir string) error
}

type session struct {
	Options
	outcome  *Qualification
	progress *reports.Progress
}

// Run goes on after a cell fails. It stops early if it is interrupted, if the run's flags are wrong, or if a cluster
// cannot be removed. It returns what it has by then, which a later call resumes.
func Run(ctx context.Context, options Options) (*Qualification, error) {
	if err := reports.MakeDir(options.Dir); err != nil {
		return nil, exit.Usage(err)
	}
	lock := flock.New(filepath.Join(options.Dir, lockFile))
	if free, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", options.Dir, err)
	} else if !free {
		return nil, exit.Usage(fmt.Errorf("another qualification is using %s: wait for it, or choose another folder with --report-dir", options.Dir))
	}
	defer lock.Close()

	outcome, err := resume(options)
	if err != nil {
		return nil, exit.Usage(err)
	}
	s := &session{options, outcome, reports.NewProgress(options.Progress)}
	err = s.runCells(ctx)
	return outcome, errors.Join(err, s.save())
}

func (s *session) runCells(ctx context.Context) error {
	if err := s.replaceEarlierResults(); err != nil {
		return err
	}
	if s.outcome.ClusterLeft {
		s.progress.Note("removing the cluster that an earlier attempt left")
		if err := s.removeCluster(ctx, s.Cells[0]); err != nil {
			return err
		}
	}
	for _, row := range s.outcome.Cells {
		if row.report != nil {
			continue
		}
		if err := s.Check(ctx, row.Cell); err != nil {
			err = fmt.Errorf("nothing was made, because of %s: %w", row.Name(), err)
			return cmp.Or(ctx.Err(), exit.Usage(errors.Join(err, s.writeFailure(row, time.Now(), err))))
		}
	}
	for i, row := range s.outcome.Cells {
		if err := ctx.Err(); err != nil {
			return err
		}
		title := fmt.Sprintf("cell %d of %d, %s", i+1, len(s.Cells), row.Name())
		if row.report != nil {
			s.progress.Note(fmt.Sprintf("%s: keeping the result of %s; --fresh runs it again", title, row.report.Run.Started.Format(time.DateTime)))
			continue
		}
		s.progress.Note(title)
		if err := s.runCell(ctx, row); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// replaceEarlierResults gives red reports to every cell that is still to run. They stand if we are killed.
func (s *session) replaceEarlierResults() error {
	for _, row := range s.outcome.Cells {
		if row.report == nil {
			if err := s.writeFailure(row, time.Now(), errors.New("the qualification was cut short")); err != nil {
				return err
			}
		}
	}
	return s.save()
}

func (s *session) runCell(ctx context.Context, row *Row) error {
	dir, started := filepath.Join(s.Dir, row.Name()), time.Now()
	s.outcome.ClusterLeft = true
	if err := s.save(); err != nil {
		return err
	}

	cluster, trouble := s.Up(ctx, row.Cell)
	var stop error
	if trouble == nil {
		if trouble = s.Test(ctx, cluster, dir); exit.Status(trouble) == exit.BadUsage {
			stop = trouble
		}
		if cluster.Close != nil {
			// Removing the cluster needs no tunnel.
			_ = cluster.Close()
		}
	}
	var err error
	if failure, ok := errors.AsType[*setupfailure.Error](trouble); ok {
		s.progress.Note(fmt.Sprintf("%s: %v", row.Name(), failure))
		if _, _, err = failure.Write(dir, s.Provider, started); err == nil {
			row.report, err = reports.Read(filepath.Join(s.Dir, row.Report))
		}
	} else if row.report, err = reports.Read(filepath.Join(s.Dir, row.Report)); err != nil || row.report.Run.ID == "" {
		row.badInput = exit.Status(trouble) == exit.BadUsage
		if trouble == nil {
			trouble = errors.Join(errors.New("the run left no report"), err)
		}
		s.progress.Note(fmt.Sprintf("%s could not be tested: %v", row.Name(), trouble))
		if err = s.writeFailure(row, started, trouble); err == nil {
			row.report, err = reports.Read(filepath.Join(s.Dir, row.Report))
		}
	}
	// The result is saved first, since removing a cluster can take many minutes.
	return errors.Join(stop, err, s.save(), s.removeCluster(ctx, row.Cell))
}

func (s *session) removeCluster(ctx context.Context, cell Cell) error {
	if err := s.Down(context.WithoutCancel(ctx), cell); err != nil {
		return fmt.Errorf("removing the cluster %s: %w\nRun the same command to try again and go on", s.ClusterName, err)
	}
	s.outcome.ClusterLeft = false
	return s.save()
}

func (s *session) writeFailure(row *Row, started time.Time, cause error) error {
	folder, err := reports.OpenFolder(filepath.Join(s.Dir, row.Name()), "")
	if err != nil {
		return err
	}
	files, err := folder.Write(s.setupFailure(started, cause))
	row.Report = row.Name() + "/" + filepath.Base(files.JSON)
	return errors.Join(err, folder.Finish(cause))
}

// setupFailure gives a cell without a run a JUnit file all the same. It has no run id.
func (s *session) setupFailure(started time.Time, cause error) *result.Report {
	return &result.Report{
		Verdict: result.VerdictError,
		Run:     result.Run{HarnessVersion: version.String(), Provider: s.Provider, Started: started, Seconds: time.Since(started).Seconds()},
		Specs: []result.Spec{{
			Name: "[sig-windows] [setup] the cell's cluster is made and tested", Stage: result.StageSetup,
			State: result.Failed, HarnessError: true, Message: cause.Error(),
		}},
	}
}
