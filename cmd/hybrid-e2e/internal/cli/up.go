package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/providers"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/setupfailure"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func newUpCommand() *cobra.Command {
	var (
		flags                      provisionFlags
		dryRun, check, retain, yes bool
		reportDir                  string
	)
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Make a hybrid cluster, or finish one",
		Long: `Make a hybrid cluster, or finish one that was interrupted, and then diagnose it as doctor does.
The path of its kubeconfig goes to standard output.`,
		Example: `  hybrid-e2e up --config examples/azure.yaml --dry-run
  hybrid-e2e up --config examples/hyperv.yaml --check
  hybrid-e2e up --provider azure --cni flannel --windows-version 2025`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := flags.configure(cmd)
			if err != nil {
				return err
			}
			provider, err := providers.New(cfg.Provider, cfg, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if !dryRun && !check {
				if !providers.Propose(provider, consent(cmd, yes, "Go ahead?"), cmd.ErrOrStderr()) {
					return exit.Usage(errors.New("nothing was made"))
				}
				return bringUp(cmd, provider, cfg.Provider, reportDir, retain)
			}
			providers.Propose(provider, nil, cmd.ErrOrStderr())
			planner, ok := provider.(infra.Planner)
			if !ok {
				return exit.Usage(fmt.Errorf("--dry-run and --check are not for the %s provider, which fetches what it needs and makes nothing outside its own folder and namespaces", cfg.Provider))
			}
			if dryRun {
				if err := planner.Plan(cmd.OutOrStdout()); err != nil || !check {
					return err
				}
			}
			return listPrerequisites(cmd, planner)
		},
	}
	flags.addChoice(cmd)
	flags.addOverrides(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print every step and resource, and change nothing")
	cmd.Flags().BoolVar(&check, "check", false, "list every missing prerequisite, and change nothing")
	cmd.Flags().BoolVar(&retain, "retain", false, "after a failure, keep what was made for another up to finish")
	cmd.Flags().StringVar(&reportDir, "report-dir", "", "the `folder` for the reports and the bundle of a failure (default: $ARTIFACTS, or _artifacts)")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask before making billed machines")
	return cmd
}

func listPrerequisites(cmd *cobra.Command, planner infra.Planner) error {
	problems := planner.Check(cmd.Context())
	if len(problems) == 0 {
		_, err := fmt.Fprintln(cmd.OutOrStdout(), "Every prerequisite is met.")
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), plaintext.Clean(infra.Problems(problems).Error()))
	return exit.With(exit.BadUsage, nil)
}

// reportSetupFailure gives the exit status that a run would.
func reportSetupFailure(cmd *cobra.Command, cause error, provider, dir string, started time.Time) error {
	failure, ok := errors.AsType[*setupfailure.Error](cause)
	if !ok {
		return cause
	}
	dir = reports.DefaultDir(dir)
	report, _, err := failure.Write(dir, provider, started)
	if err == nil && len(report.Findings) > 0 {
		err = reports.WriteFindings(cmd.ErrOrStderr(), report.Findings)
	}
	if err == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "The reports of this failure are in", plaintext.Line(dir))
	}
	if report.Verdict == result.VerdictFail {
		return exit.With(exit.Failure, errors.Join(cause, err))
	}
	return errors.Join(cause, err)
}

func bringUp(cmd *cobra.Command, provider infra.Provider, name, reportDir string, retain bool) error {
	started := time.Now()
	made, abandon, err := providers.Up(cmd.Context(), provider, retain, cmd.ErrOrStderr())
	if err != nil {
		err = reportSetupFailure(cmd, err, name, reportDir, started)
		return errors.Join(err, abandon(cmd.Context()))
	}
	if made.Close != nil {
		defer func() { _ = made.Close() }()
	}
	kubeconfig, tunnel := providers.Directions(provider, made)
	fmt.Fprintln(cmd.OutOrStdout(), kubeconfig)
	if tunnel != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "hybrid-e2e opens its own tunnel to the API server. For kubectl, keep this running:\n  %s\n", tunnel)
	}
	// Standard output is for the path alone.
	cmd.SetOut(cmd.ErrOrStderr())
	return doctorFlags{kubeconfig: cluster.Kubeconfig{Path: made.Kubeconfig, Context: made.Context}, output: "text"}.run(cmd)
}
