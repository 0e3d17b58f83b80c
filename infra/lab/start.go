package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/control"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/machine"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/setup"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/setupfailure"
)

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
		if failure, ok := errors.AsType[*setupfailure.Error](err); ok && failure.Stage == setupfailure.CNI {
			return fmt.Errorf("starting the lab: %w", err)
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
	if err := store.InstallSystem(ctx, shape); err != nil {
		return err
	}
	if err := makeFolder(dir, shape); err != nil {
		return fmt.Errorf("making the lab's folder: %w", err)
	}
	if err := dir.MakeCredentials(shape); err != nil {
		return err
	}
	return store.Install(ctx, dir, shape)
}

// complete waits for the launched lab, installs its add-ons, and marks it ready by writing its kubeconfig.
func (l *Lab) complete(ctx context.Context, dir layout.Dir, shape layout.Shape) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := setup.NewStall(startTimeout+time.Duration(len(shape.Nodes()))*startTimeoutPerNode, cancel)
	defer func() {
		if stall.Stop(); err != nil && errors.Is(context.Cause(ctx), setup.ErrStalled) {
			err = fmt.Errorf("%w: %w", context.Cause(ctx), err)
		}
	}()
	go stall.FollowLog(ctx, dir.Log("kube-apiserver"))
	go wait.UntilWithContext(ctx, func(context.Context) {
		if !machine.Running(dir) {
			cancel(nil)
		}
	}, time.Second)

	var reply control.Reply
	err = setup.Until(ctx, "the control plane", func(ctx context.Context) bool {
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
	if err := hints(dir, shape).AddTo(kubeconfig.Clusters[layout.ContextName]); err != nil {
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
	go stall.FollowEvents(ctx, c.Client)
	manifest, err := l.options.manifest()
	if err != nil {
		return err
	}
	cni, err := setup.CNI(dir, shape, manifest)
	if err != nil {
		return err
	}
	if err := setup.Install(ctx, c, dir, shape, cni, l.say); err != nil {
		if ctx.Err() != nil && !errors.Is(context.Cause(ctx), setup.ErrStalled) {
			return err
		}
		stage := setupfailure.AddOns
		if failure, ok := errors.AsType[*setupfailure.Error](err); ok {
			stage = failure.Stage
		}
		return setupfailure.Examine(ctx, stage, err, c, nil)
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
