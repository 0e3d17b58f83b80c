package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hybrid-e2e/hybrid-e2e/reports"
)

// recordRefusedRun keeps an earlier result from standing in the report folder of a run whose command line is bad.
// It reads the arguments again, since parsing stopped at the first bad one.
func recordRefusedRun(cmd *cobra.Command, args []string, cause error) error {
	if cmd.Name() != "run" {
		return cause
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	dir, prefix, dryRun := flags.String("report-dir", "", ""), flags.String("report-prefix", "", ""), flags.Bool("dry-run", false, "")
	// What is wrong with the arguments is in cause already.
	_ = flags.Parse(args)
	if *dryRun {
		return cause
	}
	return errors.Join(cause, reports.RecordRefusal(*dir, *prefix, cause))
}
