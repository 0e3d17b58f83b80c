package providers

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/builder"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

// NeedWindows refuses to make a cluster for a run that could only fail for lack of a Windows node.
func NeedWindows(cfg *config.Config) error {
	if cfg.Provider == config.ProviderKind && cfg.Windows.Workers == 0 {
		return exit.Usage(errors.New("the kind provider makes no Windows machine, and none is listed: " +
			"pass a --config (CONFIG= for make) with windows.machines, as examples/kind.yaml has"))
	}
	return nil
}

// Propose prints the provider's warnings and costs, and tells whether to go ahead. A nil confirm asks nobody.
func Propose(provider infra.Provider, confirm func() bool, out io.Writer) bool {
	planner, ok := provider.(infra.Planner)
	if !ok {
		return true
	}
	for _, warning := range planner.Warnings() {
		fmt.Fprintln(out, "warning:", warning)
	}
	bill := planner.Bill()
	if bill == "" {
		return true
	}
	fmt.Fprintln(out, bill)
	return confirm == nil || confirm()
}

// Up is the provider's Up. After a failure, report it and then call abandon, which removes what was made unless retain
// is set. A cluster that was there before is never removed.
func Up(ctx context.Context, provider infra.Provider, retain bool, progress io.Writer) (_ *infra.Cluster, abandon func(context.Context) error, err error) {
	// The others clean up after themselves.
	resumable, isResumable := provider.(interface{ Exists() bool })
	existed := isResumable && resumable.Exists()
	made, err := provider.Up(ctx)
	return made, func(ctx context.Context) error {
		switch {
		case err == nil || !isResumable || !resumable.Exists() || errors.Is(err, builder.ErrBusy) || exit.Status(err) == exit.BadUsage && existed:
			return nil
		case retain || existed:
			fmt.Fprintln(progress, "What was made is kept: `hybrid-e2e up` finishes it, and `hybrid-e2e down` removes it.")
			return nil
		}
		fmt.Fprintln(progress, "The cluster was not finished, so it is removed. --retain would keep it.")
		return provider.Down(context.WithoutCancel(ctx))
	}, err
}
