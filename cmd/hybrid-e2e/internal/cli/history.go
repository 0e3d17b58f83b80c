package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/reports/history"
)

func newHistoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history DIR...",
		Short: "Say what is flaky or broken over many runs, since when, and what changed",
		Long: `Find the reports under these folders, such as a download of a job's artifacts, and read them as a series.

Each spec is stable, flaky, broken or fixed, with its failure rate, its last green and first red run, and what changed in
the cluster between them. Failures are grouped by cause and by class of node.

Exit status: 0 the reports were read, whatever they say; 2 there is no report.`,
		Example: `  hybrid-e2e history artifacts/
  hybrid-e2e history --output html artifacts/ > history.html`,
		Args: cobra.MinimumNArgs(1),
	}
	choosePrinter := addPrinterFlag(cmd, format[*history.History]{"html", (*history.History).WriteHTML})
	cmd.RunE = func(cmd *cobra.Command, folders []string) error {
		write, err := choosePrinter()
		if err != nil {
			return err
		}
		series, err := untilInterrupted(cmd.Context(), func() (*history.History, error) { return history.Read(cmd.Context(), folders) })
		if err != nil {
			return exit.Usage(err)
		}
		for _, line := range series.LeftOut {
			fmt.Fprintln(cmd.ErrOrStderr(), "left out:", plaintext.Line(line))
		}
		return write(series, cmd.OutOrStdout())
	}
	return cmd
}
