package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onsi/gomega/types"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/collect"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/matcher"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Result is what a probe saw.
type Result struct {
	result.Path
	// Findings has the likeliest cause first, if a blocking probe failed.
	Findings []result.Finding

	title, notice string
}

// String names the path, its outcome and the cause.
func (r Result) String() string {
	return matcher.Explain(strings.TrimSuffix(fmt.Sprintf("%s: %s: %s: %s", r.title, engine.Ends(r.Path), r.Outcome, r.Detail), ": "), r.Findings, r.notice)
}

// HTTP blocks until the target's own backend answers this pod three times in a row, or the wait has passed.
// After a failure it looks for the cause.
func (p *Pod) HTTP(ctx context.Context, target Target) Result {
	return p.reach(ctx, engine.TCP, target)
}

// UDP is HTTP for datagrams.
func (p *Pod) UDP(ctx context.Context, target Target) Result { return p.reach(ctx, engine.UDP, target) }

// HTTPOnce makes one connection, and looks for no cause. With Gomega's Eventually it awaits a denial.
func (p *Pod) HTTPOnce(ctx context.Context, target Target) Result {
	to := target.endpoint(engine.TCP)
	return p.probe(ctx, engine.TCP, to, func(path *engine.Path) {
		path.Backend = to.backend.Name
		seen := engine.AnsweredBy(path.Backend)(path.SendWithRetry(ctx, to.request))
		path.Conclude(seen.Outcome, seen.Detail)
	})
}

func (p *Pod) reach(ctx context.Context, protocol engine.Protocol, target Target) Result {
	to, limit := target.endpoint(protocol), p.framework.env.Waits.PodPath
	if to.stage == result.StageClusterIP {
		limit = p.framework.env.Waits.Service
	}
	seen := p.probe(ctx, protocol, to, func(path *engine.Path) { path.Reach(ctx, limit, to.request, to.backend.Name) })
	if !seen.Outcome.Broken() {
		return seen
	}
	if to.stage == result.StageClusterIP {
		// If the pod cannot be reached at its own address either, the Service is not to blame.
		if direct := p.HTTPOnce(ctx, to.backend); direct.Outcome.Broken() {
			p.framework.forget(seen.title)
		}
	}
	return p.framework.withCause(ctx, seen)
}

func (p *Pod) probe(ctx context.Context, protocol engine.Protocol, to endpoint, send func(*engine.Path)) Result {
	direction := engine.Direction{From: p.node.OS, To: to.backend.node.OS, SameNode: p.node == to.backend.node}
	title := fmt.Sprintf("%s from the pod %s to %s", protocol.Title, p.Name, to.name)
	route := engine.Route{Source: p.node, Target: to.backend.node}
	return p.framework.try(ctx, engine.KeyOf(to.stage, protocol.Check, direction), title, route, func(path *engine.Path) {
		if p.isIIS {
			path.Error(errors.New("an IIS pod cannot probe: use one from CreatePod"))
		} else if path.StartProber(ctx, p.role) {
			path.T.StartDeadlineAt(time.Now())
			send(path)
		}
	})
}

func (f *Framework) try(ctx context.Context, key engine.Key, title string, route engine.Route, do func(*engine.Path)) Result {
	outcome := engine.RunOne(ctx, f.env, &engine.Spec{Key: key, Title: title, Run: func(ctx context.Context, t *engine.T) {
		t.Each(ctx, []engine.Route{route}, do)
	}})
	// Only the latest try of a path counts as evidence.
	f.forget(title)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.results = append(f.results, outcome)
	seen := Result{Path: result.Path{Outcome: result.CouldNotProbe, Detail: outcome.Message}, title: title}
	if len(outcome.Paths) > 0 {
		seen.Path = outcome.Paths[0]
	}
	if slices.ContainsFunc(f.env.Watch.Nodes(), cluster.IsStandIn) {
		seen.notice = result.StandInNotice
	}
	return seen
}

func (f *Framework) forget(title string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.results = slices.DeleteFunc(f.results, func(spec result.Spec) bool { return strings.HasSuffix(spec.Name, "] "+title) })
}

func (f *Framework) withCause(ctx context.Context, seen Result) Result {
	f.mu.Lock()
	run := &diagnose.Run{Namespace: f.Namespace(), Specs: slices.Clone(f.results)}
	f.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, f.env.Waits.Diagnosis)
	defer cancel()
	snapshot, err := collect.Take(ctx, f.env.Cluster, collect.Options{Run: run})
	if err != nil {
		// The probes alone still show which paths fail.
		snapshot = &diagnose.Snapshot{Run: run}
	}
	seen.Findings = diagnose.Findings(snapshot)
	return seen
}

// BeAnswered matches a Result in which the expected backend answered.
func BeAnswered() types.GomegaMatcher { return HaveOutcome(result.OK) }

// BeDenied matches the ways in which a firewall or a NetworkPolicy turns traffic away.
func BeDenied() types.GomegaMatcher {
	return HaveOutcome(result.Timeout, result.Refused, result.Unreachable, result.Reset)
}

// HaveOutcome matches a Result with one of the outcomes. One that could not be probed fails the assertion, negated or not.
func HaveOutcome(outcomes ...result.Outcome) types.GomegaMatcher {
	return matcher.Of(func(seen Result) (bool, error) {
		if seen.Outcome == result.CouldNotProbe && !slices.Contains(outcomes, result.CouldNotProbe) {
			return false, errors.New(seen.String())
		}
		return slices.Contains(outcomes, seen.Outcome), nil
	}, func(seen Result) string {
		if slices.Contains(outcomes, seen.Outcome) {
			return fmt.Sprintf("expected no outcome among %s\n%s", outcomes, seen)
		}
		return fmt.Sprintf("expected an outcome among %s\n%s", outcomes, seen)
	})
}
