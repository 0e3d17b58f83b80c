package cli

import (
	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab"
)

func newLabFetchCommand() *cobra.Command {
	options := lab.DefaultOptions()
	cmd := &cobra.Command{
		Use:     "fetch",
		Short:   "Get the lab's programs now, so that starting it needs no network",
		Example: "  hybrid-e2e lab fetch",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Progress = cmd.ErrOrStderr()
			return lab.New(options).Fetch(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&options.CNI, "cni", "", cniUsage)
	return cmd
}
