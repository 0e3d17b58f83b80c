package probe

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
)

// Limits that hold however large the cluster is.
const (
	MaxStreams         = 128
	maxProbesPerSecond = 5000
	maxProbesInFlight  = 128
)

// Streams bounds the streams and the probe rate of a run. Its streams end with its context.
type Streams struct {
	// Budgets may be replaced by those of an earlier round, before the first vantage point is added.
	Budgets *Budgets

	ctx     context.Context
	slots   chan struct{}
	waiting atomic.Int64
	rate    *rate.Limiter

	mu   sync.Mutex
	idle map[*Vantage]struct{}
}

// NewStreams keeps at most maxStreams open.
func NewStreams(ctx context.Context, maxStreams int) *Streams {
	return &Streams{
		Budgets: new(Budgets), ctx: ctx, slots: make(chan struct{}, maxStreams), idle: map[*Vantage]struct{}{},
		rate: rate.NewLimiter(maxProbesPerSecond, maxProbesPerSecond),
	}
}

// Vantage is a place from which probes are sent. It opens its stream on demand, and again after a cut.
type Vantage struct {
	streams  *Streams
	launch   Launcher
	budget   *rate.Limiter
	inFlight chan struct{}

	// opening is a lock that a probe can stop waiting for.
	opening chan struct{}
	// The mutex of Streams guards these. A vantage point holds a slot exactly while stream is not nil.
	users  int
	stream *stream
}

// Vantage adds a vantage point. A nil budget sets no limit of its own.
func (f *Streams) Vantage(launch Launcher, budget *rate.Limiter) *Vantage {
	if budget == nil {
		budget = rate.NewLimiter(rate.Inf, 0)
	}
	return &Vantage{streams: f, launch: launch, budget: budget, inFlight: make(chan struct{}, maxProbesInFlight), opening: make(chan struct{}, 1)}
}

// Probe sends one probe. Trouble with the stream is CouldNotProbe, never an outcome of the network.
func (v *Vantage) Probe(ctx context.Context, request agent.Request) agent.Response {
	response, err := v.probe(ctx, request)
	if err != nil {
		return agent.Response{Outcome: agent.CouldNotProbe, Detail: err.Error()}
	}
	return response
}

func (v *Vantage) probe(ctx context.Context, request agent.Request) (agent.Response, error) {
	defer v.Hold()()
	if connections := request.Connections(); connections > 0 {
		for _, limiter := range []*rate.Limiter{v.budget, v.streams.rate} {
			// Wait would fail at once near the run's deadline, and have the caller spin.
			if err := Sleep(ctx, limiter.ReserveN(time.Now(), connections).Delay()); err != nil {
				return agent.Response{}, err
			}
		}
	}
	select {
	case v.inFlight <- struct{}{}:
		defer func() { <-v.inFlight }()
	case <-ctx.Done():
		return agent.Response{}, context.Cause(ctx)
	}
	stream, err := v.open(ctx)
	if err != nil {
		return agent.Response{}, err
	}
	return stream.ask(ctx, request)
}

// Hold keeps the stream from being closed for another's sake until release is called.
func (v *Vantage) Hold() (release func()) {
	f := v.streams
	f.mu.Lock()
	defer f.mu.Unlock()
	v.users++
	delete(f.idle, v)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if v.users--; v.users > 0 || v.stream == nil {
			return
		}
		f.idle[v] = struct{}{}
		if f.waiting.Load() > 0 {
			f.closeOneIdle()
		}
	}
}

func (v *Vantage) open(ctx context.Context) (*stream, error) {
	select {
	case v.opening <- struct{}{}:
		defer func() { <-v.opening }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	f := v.streams
	f.mu.Lock()
	current := v.stream
	f.mu.Unlock()
	if current != nil && current.ctx.Err() == nil {
		return current, nil
	}
	if current == nil {
		if err := f.takeSlot(ctx); err != nil {
			return nil, err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	v.stream = openStream(f.ctx, v.launch)
	return v.stream, nil
}

func (f *Streams) takeSlot(ctx context.Context) error {
	f.mu.Lock()
	f.waiting.Add(1)
	defer f.waiting.Add(-1)
	if len(f.slots)+int(f.waiting.Load()) > cap(f.slots) {
		f.closeOneIdle()
	}
	f.mu.Unlock()
	select {
	case f.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (f *Streams) closeOneIdle() {
	for v := range f.idle {
		delete(f.idle, v)
		v.stream.end(errClosed)
		v.stream = nil
		<-f.slots
		return
	}
}
