package lab

import (
	"context"
	"os"
	"path/filepath"
	"runtime"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

// Fetch gets the lab's programs and starts nothing, so that a later Up needs no network.
func (l *Lab) Fetch(ctx context.Context) error {
	if err := checkSystem(runtime.GOOS); err != nil {
		return err
	}
	shape, err := l.options.shape()
	if err != nil {
		return exit.Usage(err)
	}
	cache, err := cacheDir()
	if err != nil {
		return err
	}
	store := programs.Cache{Dir: filepath.Join(cache, "programs"), Say: l.say}
	if err := store.InstallSystem(ctx, shape); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "hybrid-e2e-fetch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	return store.Install(ctx, layout.Dir(scratch), shape)
}
