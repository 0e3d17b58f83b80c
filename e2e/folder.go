package e2e

import (
	"context"
	"errors"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// reportFolder opens the folder of a run at most once.
type reportFolder struct {
	options *Options
	opened  *reports.Folder
}

// open returns nil for a run that writes no file.
func (f *reportFolder) open() (_ *reports.Folder, err error) {
	if f.opened == nil && f.options.ReportDir != "" && !f.options.DryRun {
		f.opened, err = reports.OpenFolder(f.options.ReportDir, f.options.ReportPrefix)
	}
	return f.opened, err
}

// withReportFolder keeps the JUnit file red from before a run until after its clean-up. It is then green only if
// nothing is left that would give the binary an exit status other than 0.
func (o *Options) withReportFolder(ctx context.Context, run func(*reportFolder) (*result.Report, error)) (*result.Report, error) {
	folder := &reportFolder{options: o}
	// A folder that does not exist shows no earlier result, and is not made until the options are known to be good.
	if reports.Exists(o.ReportDir) {
		if _, err := folder.open(); err != nil {
			return nil, exit.Usage(err)
		}
	}
	report, err := run(folder)
	if folder.opened == nil {
		return report, err
	}
	outcome := errors.Join(err, context.Cause(ctx))
	if report != nil {
		outcome = errors.Join(o.Accept(report), outcome)
	}
	return report, errors.Join(err, folder.opened.Finish(outcome))
}
