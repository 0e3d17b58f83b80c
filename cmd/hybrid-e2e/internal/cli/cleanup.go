package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/infra/azure"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab"
	"github.com/hybrid-e2e/hybrid-e2e/infra/providers"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/runflags"
	"github.com/hybrid-e2e/hybrid-e2e/internal/waits"
)

func newCleanupCommand() *cobra.Command {
	var kubeconfig cluster.Kubeconfig
	var provider, configFile, namespace string
	var dryRun, yes bool
	cmd := &cobra.Command{
		Use:   "cleanup",
		Short: "Remove what killed runs left behind",
		Long: `Remove the namespaces, and with them the load balancers, of runs that were killed.
Of a run with --namespace, remove the objects and leave the namespace.
A run that is still going is spared. For a run of another user or machine, cleanup watches its Lease for 10 seconds,
and then asks, since that run may only be suspended.

With --provider azure, remove instead the resource groups whose expiry has passed. It asks for those that were not made here.

The exit status is 2 if something was kept for want of a yes.`,
		Example: "  hybrid-e2e cleanup --dry-run\n  hybrid-e2e cleanup --provider azure --config azure.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			confirm := consent(cmd, yes, "Remove those of others too?")
			switch provider {
			case "existing":
			case config.ProviderLab:
				var err error
				if kubeconfig.Path, err = lab.New(lab.DefaultOptions()).Kubeconfig(cmd.Context()); err != nil {
					return err
				}
			case config.ProviderAzure:
				cfg, err := providers.Configure(provider, configFile, config.Overrides{})
				if err != nil {
					return exit.Usage(err)
				}
				return providers.RemoveExpired(cmd.Context(), cfg, azure.Cleanup{DryRun: dryRun, Confirm: confirm, Progress: cmd.OutOrStdout()})
			default:
				return exit.Usage(fmt.Errorf("cleanup serves the providers existing, lab and azure; for %q, pass its cluster's --kubeconfig, or use `down`", provider))
			}
			target, err := kubeconfig.Connect()
			if err != nil {
				return exit.Usage(err)
			}
			return sweep(cmd.Context(), target, namespace, dryRun, confirm, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	runflags.AddKubeconfig(flags, &kubeconfig.Path, &kubeconfig.Context)
	flags.StringVar(&provider, "provider", "existing", "existing, lab or azure")
	flags.StringVar(&configFile, "config", "", "the provider's configuration `file`")
	flags.StringVar(&namespace, "namespace", "", "look only for runs that shared this `namespace`")
	flags.BoolVar(&dryRun, "dry-run", false, "print what would be removed, and stop")
	flags.BoolVarP(&yes, "yes", "y", false, "also remove what other users or machines left, without asking")
	return cmd
}

func sweep(ctx context.Context, target *cluster.Cluster, namespace string, dryRun bool, confirm func() bool, out io.Writer) error {
	limits, err := waits.New(nil)
	if err != nil {
		return err
	}
	sweeper := fixtures.Sweeper{Cluster: target, Waits: limits, Namespace: namespace}
	leftovers, err := sweeper.Find(ctx)
	if err != nil {
		return err
	}
	if len(leftovers) == 0 {
		fmt.Fprintf(out, "No run has left anything in context %q.\n", target.Context)
	}
	var silent []string
	for _, leftover := range leftovers {
		if leftover.State == fixtures.Silent {
			silent = append(silent, leftover.String())
			fmt.Fprintln(out, leftover.String(), "is from another user or machine: its run has ended, or is suspended or cut off")
		}
	}
	var refusal error
	if len(silent) > 0 && !dryRun && (confirm == nil || !confirm()) {
		refusal = exit.Usage(fmt.Errorf("kept %s: to remove what others left, answer yes on a terminal, or pass --yes", strings.Join(silent, ", ")))
	}
	errs := make([]error, len(leftovers))
	var removing sync.WaitGroup
	for i, leftover := range leftovers {
		switch {
		case leftover.State == fixtures.Alive:
			fmt.Fprintln(out, "sparing", leftover.String()+": its run is still going")
		case leftover.State == fixtures.Silent && refusal != nil:
		case dryRun:
			fmt.Fprintln(out, "would remove", leftover.String())
		default:
			fmt.Fprintln(out, "removing", leftover.String())
			removing.Go(func() { errs[i] = sweeper.Remove(ctx, leftover) })
		}
	}
	removing.Wait()
	return errors.Join(append(errs, refusal)...)
}
