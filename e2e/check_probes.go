package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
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
	"github.com/hybrid-e2e/hybrid-e2e/suites"
)

// clientsPerOS is two, so that a fault of one node shows beside a node that works.
const clientsPerOS = 2

// appRound is the probe pods of a check.
type appRound struct {
	*round
	path    *diagnose.AppPath
	outside outsideHost
	clients []*fixtures.Node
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
		// The run of the cluster's specs takes it from the options too.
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
	a.env.Waits.Retry, a.env.Waits.Sandbox = a.shortWait("retry", 5), a.shortWait("sandbox", 24)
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
	errs := a.forEachClient(func(node *fixtures.Node) error { return a.env.CreatePod(ctx, a.env.ClientPod(node, fixtures.Client)) })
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
}

func (a *appRound) ask() bool {
	var nodes []string
	for _, node := range a.clients {
		nodes = append(nodes, node.Name)
	}
	plan := fmt.Sprintf("Reading shows nothing broken. To probe the ports, this makes a pod in the namespace %s on each of %s.\n"+
		"If a probe fails, it adds control pods and ClusterIP Services. It removes them all, and changes nothing of yours.", a.env.Namespace(), strings.Join(nodes, ", "))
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

// errNoSandbox marks a pod of ours that its node could give no network.
var errNoSandbox = errors.New("it got no sandbox")

func (a *appRound) awaitRunning(ctx context.Context, pod string) error {
	for _, milestone := range []fixtures.Milestone{fixtures.Sandboxed, fixtures.Pulled, fixtures.Running} {
		_, err := a.env.AwaitPod(ctx, pod, milestone, func(_ *corev1.Pod, trouble string) bool {
			_, permanent, _ := diagnose.Recognise(trouble)
			return permanent
		})
		if failure, failed := errors.AsType[*fixtures.PodFailure](err); failed && failure.Reported && milestone == fixtures.Sandboxed {
			return fmt.Errorf("%w: %w", errNoSandbox, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (a *appRound) probe(ctx context.Context) error {
	prober := check.Prober{
		Waits: a.env.Waits, NoOutside: a.outside.unusable(a.target, a.env.Layout), Routed: a.outside.routed,
		Send: a.send, Control: a.startControl, ClusterFindings: a.clusterFindings, NodeAnswers: a.nodeAnswers,
		LoopbackSign: func(ctx context.Context, pod *corev1.Pod, port int) string {
			return collect.LoopbackSign(ctx, a.target, pod, port)
		},
	}
	var outside sync.WaitGroup
	if prober.NoOutside == "" && slices.ContainsFunc(a.path.Routes, func(route diagnose.AppRoute) bool { return route.Entry+route.TLSEntry != "" }) {
		// Its error comes again with the first probe.
		outside.Go(func() { _, _ = a.env.Outside(ctx) })
	}
	errs := a.forEachClient(func(node *fixtures.Node) error {
		err := a.awaitRunning(ctx, node.Pod(fixtures.Client))
		if err == nil {
			_, err = a.env.StartProber(ctx, node, node.Pod(fixtures.Client))
		}
		return err
	})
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
	if errors.Is(errors.Join(errs...), errNoSandbox) && !a.path.Broken() {
		if findings := a.clusterFindings(ctx, result.StageSandbox); len(findings) > 0 {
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

func (a *appRound) startControl(ctx context.Context, name string) (string, error) {
	node := a.env.Node(name)
	if node == nil || node.Unready != "" {
		return "", fmt.Errorf("the node takes no probe pod: %s", cmp.Or(a.env.Untested[name], "it is not ready"))
	}
	pod := node.Pod(fixtures.Backend)
	err := a.env.CreatePod(ctx, a.env.BackendPod(node, fixtures.Backend))
	if err == nil {
		err = a.awaitRunning(ctx, pod)
	}
	if err == nil {
		err = a.env.StartServing(ctx, pod)
	}
	return cmp.Or(a.env.Watch.Pod(pod), &corev1.Pod{}).Status.PodIP, err
}

func (a *appRound) nodeAnswers(ctx context.Context) bool {
	return slices.ContainsFunc(a.clients, func(node *fixtures.Node) bool {
		object := cmp.Or(a.env.Watch.Node(node.Name), &corev1.Node{})
		request := engine.Request(agent.KindConnect, node.Address, int(object.Status.DaemonEndpoints.KubeletEndpoint.Port))
		request.Timeout = a.env.Waits.Probe
		return node.OS == result.Linux && a.send(ctx, result.Outside, request).Outcome == agent.OK
	})
}

// controlChecks are the specs that tell why a stage fails. None of them opens a port to the outside.
var controlChecks = map[result.Stage][]result.Check{
	result.StageSandbox:   {result.CheckCreated},
	result.StagePod:       {result.CheckTCP, result.CheckUDP, result.CheckLarge},
	result.StageClusterIP: {result.CheckTCP, result.CheckAPIServer},
	result.StageDNS:       {result.CheckFullName},
}

// clusterFindings is a run of its own, with short waits and no reports.
func (a *appRound) clusterFindings(ctx context.Context, stage result.Stage, nodes ...string) []result.Finding {
	a.progress.Note("the cluster seems to be at fault: running its " + string(stage) + " specs")
	for _, node := range a.clients {
		nodes = append(nodes, node.Name)
	}
	var hostnames []string
	for _, name := range nodes {
		if node := a.env.Watch.Node(name); node != nil {
			hostnames = append(hostnames, node.Labels[corev1.LabelHostname])
		}
	}
	options := *a.Options
	options.Progress, options.Summary, options.Confirm = io.Discard, io.Discard, nil
	options.NodeSelector = corev1.LabelHostname + " in (" + strings.Join(hostnames, ",") + ")"
	options.selected = suites.All().Choose(func(spec *engine.Spec) bool {
		return spec.Stage == stage && slices.Contains(controlChecks[stage], spec.Check)
	})
	options.Waits = map[string]time.Duration{"retry": a.shortWait("retry", 3), "pod-path": a.shortWait("pod-path", 3), "service": a.shortWait("service", 6)}
	maps.Copy(options.Waits, a.Waits)
	report, err := execute(ctx, &options, &reportFolder{options: &options})
	if err != nil {
		// It may have left something.
		a.undo = append(a.undo, func(context.Context) error { return err })
	}
	if report == nil {
		return nil
	}
	return slices.DeleteFunc(report.Findings, func(f result.Finding) bool {
		return f.Severity != result.SeverityError || f.ID == diagnose.IDNoWindowsNode || f.ID == diagnose.IDRefused
	})
}
