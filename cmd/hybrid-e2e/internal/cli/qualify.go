package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/qualify"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
)

func newQualifyCommand() *cobra.Command {
	var flags qualifyFlags
	cmd := &cobra.Command{
		Use:   "qualify --provider P --cni NAME --versions A,B [-- FLAGS OF RUN]",
		Short: "Test several versions of a CNI, each on a new cluster, and compare them",
		Long: `Make a cluster for each version, run the extended profile on it, remove it, and print one table.
It goes on after a cell fails, and the same command resumes it after an interruption.

A cell is qualified if every applicable spec passed, on the version that was asked for, with one Windows image across
the cells. A skip is not a pass. A run with stand-ins or a narrowed focus is never qualified.

Exit status: 0 nothing failed; 1 a failure, a regression, a CNI that does not start or the wrong version, or under
--strict a cell that is not qualified; 2 bad usage or input; 3 a cell could not be tested; 130 interrupted.`,
		Example: `  hybrid-e2e qualify --provider lab --cni flannel --versions v0.28.4,v0.28.11
  hybrid-e2e qualify --config azure.yaml --cni calico --versions v3.32.0,v3.32.1 --windows-versions 2019,2022 --strict
  hybrid-e2e qualify --config azure.yaml --cni calico --versions v3.32.1,v3.33.0-rc1 \
    --manifest v3.33.0-rc1=tigera-operator.yaml --registry v3.33.0-rc1=registry.example.com/rc`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return fmt.Errorf("unexpected argument %q: separate versions by commas, and put flags of run after --", args[0])
			}
			return nil
		},
	}
	flags.add(cmd)
	choosePrinter := addPrinterFlag[*qualify.Qualification](cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		write, err := choosePrinter()
		if err != nil {
			return err
		}
		options, err := flags.options(cmd, args)
		if err != nil {
			return exit.Usage(err)
		}
		if flags.dryRun {
			_, err := fmt.Fprint(cmd.OutOrStdout(), qualifyPlan(options))
			return err
		}
		fmt.Fprint(cmd.ErrOrStderr(), qualifyPlan(options))
		if agrees := consent(cmd, flags.yes, "Go ahead?"); agrees != nil && !agrees() {
			return exit.Usage(errors.New("nothing was made"))
		}
		outcome, err := qualify.Run(cmd.Context(), options)
		if outcome == nil {
			return err
		}
		if err := reports.AddToJobSummary(outcome.WriteMarkdown); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "warning:", plaintext.Line(err.Error()))
		}
		if err := errors.Join(err, write(outcome, cmd.OutOrStdout())); err != nil {
			return err
		}
		return exit.With(outcome.ExitStatus(flags.strict), nil)
	}
	return cmd
}

func qualifyPlan(options qualify.Options) string {
	var plan strings.Builder
	fmt.Fprintf(&plan, "The %s provider makes and removes the cluster %s for each of these, with reports in %s:\n", options.Provider, options.ClusterName, options.Dir)
	for _, cell := range options.Cells {
		fmt.Fprintln(&plan, " ", cell.Name())
		for _, warning := range options.Warnings(cell) {
			fmt.Fprintln(&plan, "    warning:", warning)
		}
	}
	if len(options.Cannot) > 0 {
		fmt.Fprintf(&plan, "Not applicable on its clusters: %s.\n", strings.Join(options.Cannot, ", "))
	}
	return plaintext.Clean(plan.String())
}
