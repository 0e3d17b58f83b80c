package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/control"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/machine"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/setup"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	answerTimeout = 15 * time.Second
	stopTimeout   = 45 * time.Second
	// A start may go without progress for startTimeout, and startTimeoutPerNode more for each node.
	startTimeout        = 3 * time.Minute
	startTimeoutPerNode = 10 * time.Second
)

// Up returns the lab that is up, or else makes one. If that fails, nothing of it is left.
func (l *Lab) Up(ctx context.Context) (*infra.Cluster, error) {
	if err := l.options.Check(); err != nil {
		return nil, err
	}
	shape, _ := l.options.shape()
	dir, unlock, err := l.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := refuseForeignFolder(dir); err != nil {
		return nil, err
	}

	_, err = running(ctx)
	created := errors.Is(err, control.ErrDown)
	switch {
	case created:
		if err := checkFaults(l.options.Faults, shape); err != nil {
			return nil, exit.Usage(err)
		}
		if err = l.create(ctx, dir, shape); err != nil {
			err = errors.Join(err, tearDown(context.WithoutCancel(ctx), dir))
		}
	case err != nil:
		err = fmt.Errorf("%w; remove the lab with 'hybrid-e2e lab down'", err)
	default:
		err = l.reuse(ctx, dir, shape)
	}
	if err != nil {
		return nil, err
	}
	shape, err = dir.Shape()
	return &infra.Cluster{Kubeconfig: dir.Kubeconfig(), Created: created, Hints: hints(dir, shape)}, err
}

// Down removes the lab, whatever state it is in, unless a run is using it. The cache of programs stays.
func (l *Lab) Down(ctx context.Context) error {
	dir, unlock, err := l.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(dir.Path()); err != nil && !machine.Remains(dir) {
		l.say("no lab is up")
		return nil
	}
	if err := refuseForeignFolder(dir); err != nil {
		return err
	}
	if infra.InUse(dir.Path()) {
		return fmt.Errorf("%w of the lab: wait for it to end, or interrupt it", infra.ErrInUse)
	}
	if err := tearDown(ctx, dir); err != nil {
		return err
	}
	l.say("removed")
	return nil
}

func hints(dir layout.Dir, shape layout.Shape) infra.Hints {
	return infra.Hints{
		Outside: []string{dir.Self(), runOutside, dir.Path()}, Routed: true, HostNetwork: true, Waits: "lab",
		RestartNode: []string{dir.Self(), rebootNode, dir.Path()},
		// Linux's kube-proxy keeps a client's address as that of Windows does with DSR.
		Features:     map[string]bool{"dsr": true, "dual-stack": hasDualStack(shape), "host-port": true, "internal-traffic-policy": true, "network-policy": true},
		EgressTarget: layout.EgressTarget,
	}
}

// lock keeps other commands from making, changing or removing the lab meanwhile.
func (l *Lab) lock(ctx context.Context) (dir layout.Dir, unlock func(), err error) {
	if dir, err = stateDir(); err != nil {
		return "", nil, err
	}
	parent := filepath.Dir(dir.Path())
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", nil, exit.Usage(fmt.Errorf("making the lab's folder: %w; choose another with %s", err, DirVariable))
	}
	lock := flock.New(parent, flock.SetFlag(os.O_RDONLY))
	if free, _ := lock.TryLock(); !free {
		l.say("waiting for another command to finish with the lab")
		if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return "", nil, fmt.Errorf("locking %s: %w", parent, err)
		}
	}
	return dir, func() { lock.Close() }, nil
}

func (l *Lab) reuse(ctx context.Context, dir layout.Dir, wanted layout.Shape) error {
	shape, err := dir.Shape()
	if err != nil {
		return err
	}
	if usual := DefaultOptions(); wanted.Linux == usual.Linux && wanted.Windows == usual.Windows {
		wanted.Linux, wanted.Windows = shape.Linux, shape.Windows
	}
	if l.options.CNIVersion == "" && (l.options.CNI == "" || wanted.HasCalico() == shape.HasCalico()) {
		wanted.FlannelVersion, wanted.CalicoVersion = shape.FlannelVersion, shape.CalicoVersion
	}
	if wanted != shape || len(l.options.CNIManifests) > 0 {
		return exit.Usage(fmt.Errorf("a lab with %s is already up: remove it first with 'hybrid-e2e lab down'", describe(shape)))
	}
	l.say("using the lab that is up, with %s", describe(shape))
	l.warnOfStandIns(shape)
	return l.inject(ctx, dir, l.options.Faults)
}

func describe(shape layout.Shape) string {
	return fmt.Sprintf("%d Linux and %d stand-in Windows nodes on %s", shape.Linux, shape.Windows, shape.CNI())
}

func (l *Lab) warnOfStandIns(shape layout.Shape) {
	if shape.Windows > 0 {
		l.say("%s", result.StandInNotice)
	}
}

func tearDown(ctx context.Context, dir layout.Dir) error {
	// A lab that answers stops itself, which needs no sudo.
	stopping, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	asking, cancel := context.WithTimeout(stopping, answerTimeout)
	defer cancel()
	if _, err := control.Call(asking, dir, control.Request{Verb: control.Stop}, Streams{}); err == nil {
		_ = setup.Until(stopping, "the lab to stop", func(context.Context) bool { return !machine.Running(dir) }) // If not, it is killed.
	}
	if machine.Remains(dir) {
		// The folder may have been deleted under a running lab.
		if err := programs.InstallSelf(dir); err != nil {
			return err
		}
		if err := playAsRoot(ctx, dir, machine.Remove); err != nil {
			return fmt.Errorf("the lab is left, so run `hybrid-e2e lab down` again: %w", err)
		}
	}
	if err := removeFolder(dir); err != nil {
		return fmt.Errorf("the lab's folder is left, so run `hybrid-e2e lab down` again: %w", err)
	}
	return nil
}

func playAsRoot(ctx context.Context, dir layout.Dir, part string) error {
	cmd, err := programs.AsRoot(ctx, dir.Self(), part, dir.Path())
	if err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s (%w)", strings.TrimSpace(string(output)), err)
	}
	return nil
}
