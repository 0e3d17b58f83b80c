package cli

import (
	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
)

func newCompareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare OLD.json NEW.json",
		Short: "List the regressions between two runs",
		Long: `Compare two report.json files, or the folders that hold them.

A regression is a spec that newly fails, fails on more paths, is newly blocked, skipped or missing, or has become slower
beyond noise. The figures of both runs, and what differs in the cluster, are listed too.

Exit status: 0 no regression; 1 a regression; 2 a report that cannot be read, or two that share no spec.`,
		Example: `  hybrid-e2e compare last-week/report.json _artifacts/report.json
  hybrid-e2e compare --output markdown old.json new.json >> "$GITHUB_STEP_SUMMARY"`,
		Args: cobra.ExactArgs(2),
	}
	choosePrinter := addPrinterFlag[*compare.Comparison](cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		write, err := choosePrinter()
		if err != nil {
			return err
		}
		comparison, err := untilInterrupted(cmd.Context(), func() (*compare.Comparison, error) { return compareFiles(args[0], args[1]) })
		if err != nil {
			return exit.Usage(err)
		}
		if err := write(comparison, cmd.OutOrStdout()); err != nil || !comparison.Regressed {
			return err
		}
		return exit.ErrFailure
	}
	return cmd
}

func compareFiles(oldPath, newPath string) (*compare.Comparison, error) {
	before, err := reports.Read(oldPath)
	if err != nil {
		return nil, err
	}
	after, err := reports.Read(newPath)
	if err != nil {
		return nil, err
	}
	return compare.Reports(before, after)
}
