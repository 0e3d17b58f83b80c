package engine

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Request makes a probe of a host and port.
func Request(kind agent.Kind, host string, port int) agent.Request {
	return agent.Request{Kind: kind, Address: net.JoinHostPort(host, strconv.Itoa(port))}
}

// Reach converges on the given pod answering the request.
func (p *Path) Reach(ctx context.Context, limit time.Duration, request agent.Request, pod string) {
	p.Backend = pod
	p.Expect(ctx, limit, request, AnsweredBy(pod))
}

// Expect converges on the request getting a response that judge accepts.
func (p *Path) Expect(ctx context.Context, limit time.Duration, request agent.Request, judge Judge) {
	p.sample = &sample{request: request, judge: judge}
	p.Converge(ctx, limit, func(ctx context.Context) probe.Observation { return judge(p.Send(ctx, request)) })
}

// Converge repeats attempt until the path converges or limit, counted from when the fixtures were ready, has passed.
func (p *Path) Converge(ctx context.Context, limit time.Duration, attempt func(context.Context) probe.Observation) {
	prober, err := p.prober(ctx)
	if err != nil {
		p.Error(err)
		return
	}
	defer prober.Hold()()
	window := p.T.window(limit)
	if p.T.SeenToFail != nil && p.T.SeenToFail(p.T.Spec.Stage, p.Result.From) {
		// The second try is for a packet that was lost by chance.
		window.LeastTries, window.Limit = 2, min(limit, 2*p.T.Waits.Probe)
	}
	probe.Converge(ctx, window, p.Result, func(ctx context.Context) probe.Observation {
		seen := attempt(ctx)
		if p.T.noteAttempt(*p.Result, seen); seen.Outcome.Broken() {
			p.expectAgain(p.lastRequest, seen.Want)
		}
		return seen
	})
}

// Send probes once from the path's source, and concludes nothing.
func (p *Path) Send(ctx context.Context, request agent.Request) agent.Response {
	prober, err := p.prober(ctx)
	if err != nil {
		return agent.Response{Outcome: agent.CouldNotProbe, Detail: err.Error()}
	}
	p.describe(prober, request)
	return p.T.send(ctx, prober, request, *p.Result)
}

// SendWithRetry is Send, repeated only for as long as the harness cannot probe.
func (p *Path) SendWithRetry(ctx context.Context, request agent.Request) agent.Response {
	var response agent.Response
	p.T.RetryWhile(ctx, p.T.Waits.Reconnect, func() bool {
		p.Result.Attempts++
		response = p.Send(ctx, request)
		return response.Outcome == agent.CouldNotProbe
	})
	return response
}

var errNotYet = errors.New("not yet")

// RetryWhile calls attempt at every pause, for as long as that returns true and the limit has not passed.
func (t *T) RetryWhile(ctx context.Context, limit time.Duration, attempt func() (again bool)) {
	_ = retry.For(ctx, limit, t.Waits.Pause, func() error {
		if attempt() {
			return errNotYet
		}
		return nil
	})
}

func (t *T) send(ctx context.Context, prober *fixtures.Prober, request agent.Request, path result.Path) agent.Response {
	t.probed.Store(true)
	if strings.HasPrefix(request.Address, ":") {
		return agent.Response{Outcome: agent.CouldNotProbe, Detail: "the target was evicted or deleted, or has no address"}
	}
	request.Timeout = cmp.Or(request.Timeout, t.Waits.Probe)
	response := prober.Probe(ctx, request)
	t.noteError(Ends(path), response.Detail)
	return response
}

// describe records what was probed, and how to do so by hand.
func (p *Path) describe(prober *fixtures.Prober, request agent.Request) {
	p.Probed, p.lastProber, p.lastRequest = true, prober, request
	p.Result.Target = cmp.Or(request.Address, request.Host)
	if request.Address != "" && request.Host != "" {
		p.Result.Target = request.Host + request.Path + " at " + request.Address
	}
}

func (p *Path) prober(ctx context.Context) (*fixtures.Prober, error) {
	if p.Source == nil {
		return p.T.Outside(ctx)
	}
	if prober := p.T.Prober(p.Source.Pod(cmp.Or(p.Prober, fixtures.Client))); prober != nil {
		return prober, nil
	}
	return nil, errors.New("no agent was started on " + p.Source.Name)
}

func (t *T) window(limit time.Duration) probe.Window {
	return probe.Window{Opened: t.DeadlineStart, Limit: limit, Late: t.Waits.Late, Pause: t.Waits.Pause, Reconnect: t.Waits.Reconnect}
}
