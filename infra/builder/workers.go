package builder

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
	"github.com/hybrid-e2e/hybrid-e2e/internal/setupfailure"
)

const kubeletPort = 10250

func (b *build) forEachWorker(step func(i int, name string) ledger.Step) []ledger.Step {
	var steps []ledger.Step
	for i, worker := range b.Workers {
		steps = append(steps, step(i, worker.Name))
	}
	return steps
}

func (b *build) prepareStep(i int, name string) ledger.Step {
	return ledger.Step{
		Creates: b.Workers[i].Undo,
		ID:      "prepare/" + name,
		Name:    fmt.Sprintf("Prepare %s: Windows Server %s, containerd %s, kubelet %s", name, b.cfg.Windows.Version, b.cfg.Windows.Containerd, b.cfg.Kubernetes.Version),
		Run:     func(ctx context.Context) error { return b.machines.Windows[i].Prepare(ctx) },
	}
}

func (b *build) underlayStep(i int, name string) ledger.Step {
	return ledger.Step{
		ID:   "check-underlay/" + name,
		Name: "Check that " + name + " reaches the API server with its own address",
		Run:  func(ctx context.Context) error { return b.checkUnderlay(ctx, i) },
	}
}

func (b *build) joinStep(i int, name string) ledger.Step {
	return ledger.Step{
		ID:   "join/" + name,
		Name: "Join " + name,
		Run:  func(ctx context.Context) error { return b.join(ctx, i) },
		Parallel: []ledger.Step{{
			ID:   "check-kubelet/" + name,
			Name: "Check that the control plane reaches the kubelet of " + name,
			Run:  func(ctx context.Context) error { return b.checkKubelet(ctx, b.machines.Windows[i]) },
		}},
	}
}

func (b *build) pullStep(i int, name string) ledger.Step {
	return ledger.Step{
		ID:   "pull/" + name,
		Name: "Pull " + strings.Join(b.prePull, " and ") + " on " + name,
		Run:  func(ctx context.Context) error { return b.machines.Windows[i].Pull(ctx, b.prePull) },
	}
}

// joinSettings has no token yet.
func (b *build) joinSettings(i int) Join {
	return Join{ControlPlaneName: b.controlPlane(), ControlPlaneAddress: b.access.apiServer.Addr(), Route: b.Workers[i].Route}
}

// checkUnderlay counts, in the control plane, the packets that arrive with the worker's own address.
// A join works through NAT, but tunnels between nodes do not, and a CNI would get the blame.
func (b *build) checkUnderlay(ctx context.Context, i int) error {
	worker := b.machines.Windows[i]
	counter := func(ctx context.Context, action string) error {
		_, err := b.inNode(ctx, b.controlPlane(), "iptables", "--wait", "--table", "mangle", action, "INPUT", "--source", worker.Address().String())
		return err
	}
	if err := counter(ctx, "--insert"); err != nil {
		return err
	}
	// The rule has no target, so one that is left behind does nothing.
	defer func() { _ = counter(context.WithoutCancel(ctx), "--delete") }()
	if err := worker.Reach(ctx, b.joinSettings(i)); err != nil {
		return err
	}
	rules, err := b.inNode(ctx, b.controlPlane(), "iptables-save", "--counters", "--table", "mangle")
	if err == nil && !countedPackets(rules, worker.Address()) {
		err = fmt.Errorf("%s reaches the control plane, but not from its address %s: something on the way translates it, or it has another adapter. "+
			"Route %s to the Docker host without NAT", worker.Name(), worker.Address(), b.cfg.Network.Kind)
	}
	return err
}

// countedPackets reads the output of iptables-save, in which a rule begins with [packets:bytes].
func countedPackets(rules string, source netip.Addr) bool {
	for rule := range strings.Lines(rules) {
		if strings.HasSuffix(strings.TrimSpace(rule), "-A INPUT -s "+source.String()+"/32") {
			// The newest rule is first. Any after it are left from a crash.
			return !strings.HasPrefix(rule, "[0:")
		}
	}
	return false
}

func (b *build) join(ctx context.Context, i int) (err error) {
	worker, join := b.machines.Windows[i], b.joinSettings(i)
	if join.CACertHash, err = caCertHash(b.access.cluster.Config.CAData); err != nil {
		return err
	}
	err = b.withToken(ctx, func(token string) error {
		join.Token = token
		return worker.Join(ctx, join)
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, apiWait)
	defer cancel()
	return retry.Until(ctx, pollInterval, func() error {
		_, err := b.access.cluster.Client.CoreV1().Nodes().Get(ctx, worker.Name(), metav1.GetOptions{})
		return err
	})
}

func (b *build) checkKubelet(ctx context.Context, worker Worker) error {
	ctx, cancel := context.WithTimeout(ctx, apiWait)
	defer cancel()
	err := retry.Until(ctx, pollInterval, func() error {
		_, err := b.inNode(ctx, b.controlPlane(), "timeout", "5", "bash", "-c", `: <>"/dev/tcp/$0/$1"`, worker.Address().String(), strconv.Itoa(kubeletPort))
		return err
	})
	if err != nil {
		return fmt.Errorf("%w\nLogs and exec need TCP %d on %s: check its firewall, and the Docker host's route to it", err, kubeletPort, worker.Address())
	}
	return nil
}

// windowsLogs leaves out a machine that does not answer, which the failure itself is likely to be about.
func (b *build) windowsLogs(ctx context.Context) []diagnose.Log {
	if b.machines == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, apiWait)
	defer cancel()
	logs := make([][]diagnose.Log, len(b.machines.Windows))
	var reading sync.WaitGroup
	for i, worker := range b.machines.Windows {
		reading.Go(func() {
			programs, _ := worker.Logs(ctx)
			for _, program := range slices.Sorted(maps.Keys(programs)) {
				logs[i] = append(logs[i], setupfailure.NodeLog(worker.Name(), program, programs[program]))
			}
		})
	}
	reading.Wait()
	return slices.Concat(logs...)
}
