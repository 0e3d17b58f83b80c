package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/check"
	"github.com/hybrid-e2e/hybrid-e2e/internal/collect"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// clientsPerOS is two, so that a fault of one node shows beside a node that works.
const clientsPerOS = 2

// appRound is the probe pods of a check.
type appRound struct {
	*round
	path    *diagnose.AppPath
	outside outsideHost
	clients []*fixtures.Node
	// prepareControls is from controlsOnDemand.
	prepareControls func(result.Stage)
}

// probeApp tries the application's namespace first, since a new one takes Kubernetes seconds to remove.
func (r *run) probeApp(ctx context.Context, hints infra.Hints, app *diagnose.App, path *diagnose.AppPath) error {
	const readOnly = "Nothing was probed, so this is what reading alone shows"
	if r.Confirm == nil {
		path.Note("%s. With --yes, it also makes probe pods and tries the ports.", readOnly)
		return nil
	}
	namespaces := []string{app.Namespace, ""}
	switch {
	case r.Namespace != "":
		namespaces = []string{r.Namespace}
	case len(r.NamespaceLabels) > 0:
		namespaces = []string{""}
	case path.IsolatesNewPods():
		slices.Reverse(namespaces)
	}
	var hindrance error
	for _, namespace := range namespaces {
		r.Namespace = namespace
		a := &appRound{round: &round{run: r, number: 1, hints: hints}, path: path}
		err := a.prepare(ctx)
		if err == nil {
			return a.probe(ctx)
		}
		if exit.Status(err) == exit.BadUsage || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if hindrance = cmp.Or(hindrance, err); errors.Is(err, errDeclined) {
			break
		}
	}
	if refusal, refused := errors.AsType[*result.Refusal](hindrance); refused {
		path.WarnOfRefusal(*refusal)
	}
	path.Note("%s: %v", readOnly, hindrance)
	return nil
}

// prepare asks, and creates the client pods.
func (a *appRound) prepare(ctx context.Context) error {
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	a.undo = append(a.undo, func(context.Context) error { stop(); return nil })
	stopEarly := context.AfterFunc(ctx, stop)
	if err := a.survey(ctx, lasting); err != nil {
		return err
	}
	stopEarly()
	a.env.HostNetwork, a.outside = false, a.run.outside.orProviders(a.hints)
	limits := &a.env.Waits
	limits.Retry, limits.Sandbox = a.shortWait("retry", 4), a.shortWait("sandbox", 24)
	limits.Service, limits.Sample, limits.Transfer = a.shortWait("service", 6), a.shortWait("sample", 1), a.shortWait("transfer", 1)
	if a.chooseClients(); !a.ask() {
		return errDeclined
	}
	var detach func(context.Context)
	a.env.Outside, detach = a.outside.attach(a.env.Set)
	a.undo = append(a.undo, func(ctx context.Context) error {
		stop()
		detach(ctx)
		return a.env.Close(ctx)
	})
	if err := a.env.Open(ctx); err != nil {
		return err
	}
	go a.env.KeepOpen(lasting)
	errs := a.forEachClient(func(node *fixtures.Node) error {
		pod := a.env.ClientPod(node, fixtures.Client)
		if err := a.env.DeployPod(ctx, pod); err != nil {
			return err
		}
		return a.env.RefusalOf(pod.Name)
	})
	if !slices.Contains(errs, nil) {
		return cmp.Or(cmp.Or(errs...), errors.New("no node can take a probe pod"))
	}
	return nil
}

// shortWait is so many probes' time, unless the user has set the wait. Someone is waiting for the answer, and the
// application's own paths have long been programmed.
func (a *appRound) shortWait(name string, probes time.Duration) time.Duration {
	return cmp.Or(a.Waits[name], probes*a.env.Waits.Probe)
}

// chooseClients prefers the controller's node, whose way to the application is the one that counts.
func (a *appRound) chooseClients() {
	rank := func(node *fixtures.Node) int {
		switch {
		case slices.ContainsFunc(a.path.Controller, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == node.Name }):
			return 0
		case node.Reserved:
			return 2
		default:
			return 1
		}
	}
	for _, os := range fixtures.Systems {
		nodes := a.env.Ready(os)
		slices.SortStableFunc(nodes, func(a, b *fixtures.Node) int { return rank(a) - rank(b) })
		a.clients = append(a.clients, nodes[:min(len(nodes), clientsPerOS)]...)
	}
	a.env.Narrow(a.clients)
}

func (a *appRound) ask() bool {
	var nodes []string
	for _, node := range a.clients {
		nodes = append(nodes, node.Name)
	}
	plan := fmt.Sprintf("Reading shows nothing broken. To probe the ports, this makes a pod in the namespace %s on each of %s.\n"+
		"If a probe is slow or fails, it adds control pods and ClusterIP Services. It removes them all, and changes nothing of yours.", a.env.Namespace(), strings.Join(nodes, ", "))
	fmt.Fprintln(a.Progress, plaintext.Clean(redact.Text(plan)))
	return a.Confirm()
}

func (a *appRound) forEachClient(do func(*fixtures.Node) error) []error {
	errs := make([]error, len(a.clients))
	var all sync.WaitGroup
	for i, node := range a.clients {
		all.Go(func() { errs[i] = do(node) })
	}
	all.Wait()
	return errs
}

func (a *appRound) awaitRunning(ctx context.Context, pod string) error {
	for _, milestone := range []fixtures.Milestone{fixtures.Sandboxed, fixtures.Pulled, fixtures.Running} {
		_, err := a.env.AwaitPod(ctx, pod, milestone, func(_ *corev1.Pod, trouble string) bool {
			_, permanent, _ := diagnose.Recognise(trouble)
			return permanent
		})
		if failure, failed := errors.AsType[*fixtures.PodFailure](err); failed && failure.Reported && milestone == fixtures.Sandboxed {
			a.env.GiveUpOn(pod, failure)
			return fmt.Errorf("%w: %w", check.ErrNoSandbox, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// startClients does not wait long for the others once a client of each system is ready.
func (a *appRound) startClients(ctx context.Context) []error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// It is longer than the wait for a pod's error to clear, so that such an error is still reported.
	grace := a.env.Waits.Retry + a.env.Waits.Probe
	var mu sync.Mutex
	waiting := slices.Clone(a.clients)
	return a.forEachClient(func(node *fixtures.Node) error {
		if err := a.startClient(ctx, node); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		mu.Lock()
		defer mu.Unlock()
		if waiting = slices.DeleteFunc(waiting, func(other *fixtures.Node) bool { return other.OS == node.OS }); len(waiting) == 0 {
			time.AfterFunc(grace, func() { cancel(fmt.Errorf("it was not ready %s after the others; `hybrid-e2e run` tells why", grace)) })
		}
		return nil
	})
}

func (a *appRound) startClient(ctx context.Context, node *fixtures.Node) error {
	if err := a.awaitRunning(ctx, node.Pod(fixtures.Client)); err != nil {
		return err
	}
	started, err := a.env.StartProber(ctx, node, node.Pod(fixtures.Client))
	if err == nil {
		// This opens the stream, so that the first probe does not seem slow.
		started.Probe(ctx, agent.Request{Kind: agent.KindPing})
	}
	return err
}

func (a *appRound) probe(ctx context.Context) error {
	var stopPreparing func()
	a.prepareControls, stopPreparing = a.controlsOnDemand(ctx)
	defer stopPreparing()
	prober := check.Prober{
		Waits: a.env.Waits, NoOutside: a.outside.unusable(a.target, a.env.Layout), Routed: a.outside.routed,
		Send: a.send, PrepareControls: a.prepareControls, Control: a.startControl, TestCluster: a.testCluster, NodeAnswers: a.nodeAnswers,
		LoopbackSign: func(ctx context.Context, pod *corev1.Pod, port int) string {
			return collect.LoopbackSign(ctx, a.target, pod, port)
		},
	}
	var outside sync.WaitGroup
	if prober.NoOutside == "" && slices.ContainsFunc(a.path.Routes, func(route diagnose.AppRoute) bool { return route.Entry+route.TLSEntry != "" }) {
		// Its error comes again with the first probe.
		outside.Go(func() { _, _ = a.env.Outside(ctx) })
	}
	errs := a.startClients(ctx)
	outside.Wait()
	for i, node := range a.clients {
		if pod := a.env.Watch.Pod(node.Pod(fixtures.Client)); errs[i] == nil && pod != nil {
			prober.Clients = append(prober.Clients, pod)
		} else {
			a.path.Note("Nothing was sent from %s, where the probe pod did not start: %v", node.Name, errs[i])
		}
	}
	var err error
	if len(prober.Clients) > 0 {
		err = prober.Run(ctx, a.path)
	} else {
		err = errors.New("could not probe: no probe pod started")
	}
	if errors.Is(errors.Join(errs...), check.ErrNoSandbox) && !a.path.Broken() {
		if findings := a.testCluster(ctx, result.StageSandbox).Errors; len(findings) > 0 {
			findings[0].Cause = "The cluster cannot start new pods, so the application will not survive a restart. " + findings[0].Cause
			a.path.Break(result.HopPod, findings...)
			return nil
		}
	}
	return err
}

func (a *appRound) send(ctx context.Context, from string, request agent.Request) agent.Response {
	if prober := a.proberFor(ctx, diagnose.Question{From: from}); prober != nil {
		return prober.Probe(ctx, request)
	}
	response := agent.Response{Outcome: agent.CouldNotProbe, Detail: "there is no agent on " + from}
	if _, err := a.env.Outside(ctx); from == result.Outside && err != nil {
		response.Detail = err.Error()
	}
	return response
}

func (a *appRound) nodeAnswers(ctx context.Context) bool {
	return slices.ContainsFunc(a.clients, func(node *fixtures.Node) bool {
		object := cmp.Or(a.env.Watch.Node(node.Name), &corev1.Node{})
		request := engine.Request(agent.KindConnect, node.Address, int(object.Status.DaemonEndpoints.KubeletEndpoint.Port))
		request.Timeout = a.env.Waits.Probe
		return node.OS == result.Linux && a.send(ctx, result.Outside, request).Outcome == agent.OK
	})
}
