package cli

import (
	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/internal/runflags"
)

func consent(cmd *cobra.Command, yes bool, question string) func() bool {
	return runflags.Consent(cmd.Context(), cmd.InOrStdin(), cmd.ErrOrStderr(), yes, question)
}
