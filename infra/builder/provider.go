// Package builder makes a cluster on a platform's machines: kind's nodes on a routed Docker network, the Windows
// machines joined to them, and the add-ons. The kind, hyperv and azure providers differ only in their platform.
package builder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

type (
	// Worker is a machine outside kind that becomes a node.
	Worker = provision.Worker
	// Join is what a Worker is told of the cluster.
	Join = provision.Join
)

// ErrBusy means that another process is making or removing the cluster.
var ErrBusy = ledger.ErrBusy

// Options describe a Provider.
type Options struct {
	// Config must be completed.
	Config   *config.Config
	Progress io.Writer
	Platform func(*config.Config, *ledger.Ledger) provision.Platform
	// SuiteImages are pulled on Windows nodes, unless the configuration lists others.
	SuiteImages []string
}

// Provider is an infra.Planner. Its state is on disk, so Up and Down may be called by different processes.
type Provider struct {
	options Options
	dir     string
}

var _ infra.Planner = (*Provider)(nil)

// New returns a provider. It touches nothing.
func New(options Options) (*Provider, error) {
	dir, err := stateDir(options.Config.Provider, options.Config.Name)
	if err != nil {
		return nil, err
	}
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	options.Progress = ledger.Shared(options.Progress)
	return &Provider{options: options, dir: dir}, nil
}

// Exists tells whether anything of the cluster may exist. A record that cannot be read counts as such.
func (p *Provider) Exists() bool {
	book := ledger.At(p.dir)
	return book.Read() != nil || len(book.Resources()) > 0
}

// Plan implements infra.Planner.
func (p *Provider) Plan(out io.Writer) error {
	book := ledger.Preview(p.dir)
	if err := book.Read(); err != nil {
		return err
	}
	if err := p.options.Config.CheckShape(); err != nil {
		return err
	}
	return ledger.Describe(out, p.newBuild(p.options.Config, book).steps())
}

// Check implements infra.Planner.
func (p *Provider) Check(ctx context.Context) []infra.Problem {
	book := ledger.At(p.dir)
	if err := book.Read(); err != nil {
		return []infra.Problem{{What: "the record of the cluster cannot be read", Fix: err.Error()}}
	}
	if err := p.options.Config.CheckShape(); err != nil {
		return []infra.Problem{{What: "this cluster could not start", Fix: err.Error()}}
	}
	b := p.newBuild(p.options.Config, book)
	return append(b.checkMachines(ctx), b.checkSources(ctx)...)
}

// Bill implements infra.Planner.
func (p *Provider) Bill() string {
	cfg := p.options.Config
	if p.Exists() || !p.newBuild(cfg, ledger.Preview(p.dir)).InCloud {
		return ""
	}
	return fmt.Sprintf("The %s provider will make 1 Linux and %d Windows VMs, which are billed until they are removed.", cfg.Provider, cfg.Windows.Workers)
}

// Warnings implements infra.Planner.
func (p *Provider) Warnings() []string { return p.options.Config.Unsupported() }

// Up implements infra.Provider. What it has made stays after a failure, for another Up to finish or Down to remove.
func (p *Provider) Up(ctx context.Context) (_ *infra.Cluster, err error) {
	book := ledger.At(p.dir)
	if err := book.Open(); err != nil {
		return nil, err
	}
	defer book.Close()
	b := p.newBuild(p.options.Config, book)
	defer func() {
		if err != nil {
			b.close()
		}
	}()

	fresh := len(book.Resources()) == 0
	if err := b.refuseEarly(ctx, fresh); err != nil {
		if fresh {
			err = errors.Join(err, book.Unwind(context.WithoutCancel(ctx), b.remove, io.Discard))
		}
		return nil, err
	}
	if err := errors.Join(saveConfig(book, b.cfg), infra.TrackUse(p.dir)); err != nil {
		return nil, err
	}
	if err := b.run(ctx); err != nil {
		return nil, err
	}
	return &infra.Cluster{Kubeconfig: b.access.kubeconfig, Created: fresh, Hints: b.hints(), Close: func() error {
		b.close()
		return nil
	}}, nil
}

// refuseEarly finds what would make Up fail later, before anything is created.
func (b *build) refuseEarly(ctx context.Context, fresh bool) error {
	err := b.cfg.CheckShape()
	if !fresh {
		err = refuseOtherConfig(b.book, b.cfg)
	}
	if err != nil {
		return err
	}
	problems := b.checkMachines(ctx)
	if fresh && len(problems) == 0 {
		problems = b.checkSources(ctx)
	}
	if len(problems) > 0 {
		return cmp.Or(ctx.Err(), exit.Usage(infra.Problems(problems)))
	}
	return nil
}

// Down implements infra.Provider. It goes by the configuration with which the cluster was made.
func (p *Provider) Down(ctx context.Context) error {
	book := ledger.At(p.dir)
	if err := book.Open(); err != nil {
		return err
	}
	defer book.Close()
	cfg := p.options.Config
	if infra.InUse(p.dir) {
		return fmt.Errorf("%w %s: wait for it to end, or interrupt it", infra.ErrInUse, cfg.Name)
	}
	if len(book.Resources()) == 0 {
		fmt.Fprintf(p.options.Progress, "There is no %s cluster named %s in %s.\n", cfg.Provider, cfg.Name, filepath.Dir(p.dir))
	} else {
		saved, err := loadConfig(p.dir, cfg.Provider)
		if err != nil {
			return err
		}
		cfg = cmp.Or(saved, cfg)
	}
	b := p.newBuild(cfg, book)
	defer b.close()
	if err := book.Unwind(ctx, b.remove, p.options.Progress); err != nil {
		return fmt.Errorf("%w\nWhat is left is still recorded in %s: run `hybrid-e2e down --provider %s --name %s`, or delete that folder if it is gone for good",
			err, p.dir, cfg.Provider, cfg.Name)
	}
	return nil
}
