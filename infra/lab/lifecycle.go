package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/control"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/machine"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/setup"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	answerTimeout = 15 * time.Second
	stopTimeout   = 45 * time.Second
	// A start may take startTimeout, and startTimeoutPerNode more for each node.
	startTimeout        = 3 * time.Minute
	startTimeoutPerNode = 10 * time.Second
)

// Up returns the lab that is up, or else makes one. If that fails, nothing of it is left.
func (l *Lab) Up(ctx context.Context) (*infra.Cluster, error) {
	shape, err := l.options.shape()
	if err != nil {
		return nil, exit.Usage(err)
	}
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
	return &infra.Cluster{Kubeconfig: dir.Kubeconfig(), Created: created, Hints: hints(dir)}, nil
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

func (o Options) shape() (shape layout.Shape, err error) {
	shape = layout.Shape{Linux: o.Linux, Windows: o.Windows}
	if shape.FlannelVersion, err = programs.CheckFlannelVersion(cmp.Or(o.FlannelVersion, programs.DefaultFlannelVersion)); err != nil {
		return shape, err
	}
	if err := shape.Validate(); err != nil {
		return shape, err
	}
	return shape, checkFaults(o.Faults, shape)
}

func hints(dir layout.Dir) infra.Hints {
	return infra.Hints{
		Outside: []string{dir.Self(), runOutside, dir.Path()}, Routed: true, HostNetwork: true, Waits: "lab",
		RestartNode: []string{dir.Self(), rebootNode, dir.Path()},
		// Linux's kube-proxy keeps a client's address as that of Windows does with DSR.
		Features:     map[string]bool{"dsr": true, "dual-stack": layout.HasIPv6(), "host-port": true, "internal-traffic-policy": true, "network-policy": true},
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
	if l.options.FlannelVersion == "" {
		wanted.FlannelVersion = shape.FlannelVersion
	}
	if wanted != shape {
		return exit.Usage(fmt.Errorf("a lab with %s is already up: remove it first with 'hybrid-e2e lab down'", describe(shape)))
	}
	l.say("using the lab that is up, with %s", describe(shape))
	l.warnOfStandIns(shape)
	return l.inject(ctx, dir, l.options.Faults)
}

func describe(shape layout.Shape) string {
	return fmt.Sprintf("%d Linux and %d stand-in Windows nodes on Flannel %s", shape.Linux, shape.Windows, shape.FlannelVersion)
}

func (l *Lab) warnOfStandIns(shape layout.Shape) {
	if shape.Windows > 0 {
		l.say("%s", result.StandInNotice)
	}
}

// warnOfLimits only warns, since the lab leaves the machine's settings alone and the need is an estimate.
func (l *Lab) warnOfLimits(shape layout.Shape) {
	const setting, perNode = "/proc/sys/fs/inotify/max_user_instances", 32
	text, _ := os.ReadFile(setting)
	needed := perNode * len(shape.Nodes())
	if limit, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && limit < needed {
		l.say("warning: pods may fail with \"too many open files\" unless you run: sudo sysctl fs.inotify.max_user_instances=%d", needed)
	}
}

func (l *Lab) create(ctx context.Context, dir layout.Dir, shape layout.Shape) error {
	began := time.Now()
	if err := tearDown(ctx, dir); err != nil {
		return fmt.Errorf("removing what an earlier lab left: %w", err)
	}
	if err := l.prepare(ctx, dir, shape); err != nil {
		return err
	}
	l.warnOfLimits(shape)
	l.say("starting the control plane")
	if err := playAsRoot(ctx, dir, machine.Launch); err != nil {
		return fmt.Errorf("starting the lab: %w", err)
	}
	if err := l.complete(ctx, dir, shape); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !machine.Running(dir) {
			err = errors.New("its supervisor has ended")
		}
		return fmt.Errorf("starting the lab: %w%s", err, lastWords(dir, shape))
	}
	l.say("up after %s, with %s", time.Since(began).Round(time.Second), describe(shape))
	l.warnOfStandIns(shape)
	return l.inject(ctx, dir, l.options.Faults)
}

// prepare fills the lab's folder. It needs root only if one of the system's packages is missing.
func (l *Lab) prepare(ctx context.Context, dir layout.Dir, shape layout.Shape) error {
	cache, err := cacheDir()
	if err != nil {
		return err
	}
	// Better to learn now than after minutes of compiling that there is no way to be root.
	if _, err := programs.AsRoot(ctx, dir.Self()); err != nil {
		return err
	}
	store := programs.Cache{Dir: filepath.Join(cache, "programs"), Say: l.say}
	if err := store.InstallSystem(ctx); err != nil {
		return err
	}
	if err := makeFolder(dir, shape); err != nil {
		return fmt.Errorf("making the lab's folder: %w", err)
	}
	if err := dir.MakeCredentials(shape); err != nil {
		return err
	}
	return store.Install(ctx, dir, shape.FlannelVersion)
}

// complete waits for the launched lab, installs its add-ons, and marks it ready by writing its kubeconfig.
func (l *Lab) complete(ctx context.Context, dir layout.Dir, shape layout.Shape) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout+time.Duration(len(shape.Nodes()))*startTimeoutPerNode)
	defer cancel()
	go wait.UntilWithContext(ctx, func(context.Context) {
		if !machine.Running(dir) {
			cancel()
		}
	}, time.Second)

	var reply control.Reply
	err := setup.Until(ctx, "the control plane", func(ctx context.Context) bool {
		var err error
		reply, err = control.Call(ctx, dir, control.Request{Verb: control.Ping}, Streams{})
		return err == nil
	})
	if err != nil {
		return err
	}
	kubeconfig, err := dir.KubeconfigFor(layout.Admin, reply.APIServer)
	if err != nil {
		return err
	}
	if err := hints(dir).AddTo(kubeconfig.Clusters[layout.ContextName]); err != nil {
		return err
	}
	draft := dir.Kubeconfig() + ".new"
	if err := clientcmd.WriteToFile(*kubeconfig, draft); err != nil {
		return err
	}
	c, err := cluster.Kubeconfig{Path: draft}.Connect()
	if err != nil {
		return err
	}
	if err := setup.Install(ctx, c, dir, shape, l.say); err != nil {
		return err
	}
	return os.Rename(draft, dir.Kubeconfig())
}

// lastWords quotes the end of the logs that explain a failed start, since they go with the lab.
func lastWords(dir layout.Dir, shape layout.Shape) string {
	const lines = 6
	nodes := shape.Nodes()
	var text strings.Builder
	for _, name := range []string{"lab", "kube-apiserver", nodes[0].Name} {
		if log, _ := os.ReadFile(dir.Log(name)); len(log) > 0 {
			all := strings.Split(strings.TrimSpace(string(log)), "\n")
			fmt.Fprintf(&text, "\nThe log of %s ends:\n    %s", name, strings.Join(all[max(0, len(all)-lines):], "\n    "))
		}
	}
	return text.String()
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
