package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/compare"
)

// printable is a result that can be printed in each format.
type printable interface {
	WriteText(io.Writer) error
	WriteJSON(io.Writer) error
	WriteMarkdown(io.Writer) error
}

type printer func(printable, io.Writer) error

// addPrinterFlag adds --output, and returns the function that checks it.
func addPrinterFlag(cmd *cobra.Command) func() (printer, error) {
	format := cmd.Flags().StringP("output", "o", "text", "`format` to print: text, json or markdown")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"text", "json", "markdown"}, cobra.ShellCompDirectiveNoFileComp))
	return func() (printer, error) {
		switch *format {
		case "text":
			return printable.WriteText, nil
		case "json":
			return printable.WriteJSON, nil
		case "markdown", "md":
			return printable.WriteMarkdown, nil
		default:
			return nil, exit.Usage(fmt.Errorf("--output %q is not a format: choose text, json or markdown", *format))
		}
	}
}

func newCompareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare OLD.json NEW.json",
		Short: "List the regressions between two runs",
		Long: `Compare two report.json files, or the folders that hold them.

A regression is a spec that newly fails, fails on more paths, is newly blocked, skipped or missing, or has become slower
beyond noise. What differs in the environment is listed too.

Exit status: 0 no regression; 1 a regression; 2 a report that cannot be read, or two that share no spec.`,
		Example: `  hybrid-e2e compare last-week/report.json _artifacts/report.json
  hybrid-e2e compare --output markdown old.json new.json >> "$GITHUB_STEP_SUMMARY"`,
		Args: cobra.ExactArgs(2),
	}
	choosePrinter := addPrinterFlag(cmd)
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
