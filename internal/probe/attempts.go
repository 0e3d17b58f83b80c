package probe

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	// samplesAtOnce stays below the queue of a listening socket on Windows, and below the receive buffer of a DNS server.
	// Overflowing either would look like loss.
	samplesAtOnce = 32
	// A sample that takes longer than slowSample is probably lost, and no longer holds back the others.
	slowSample = 500 * time.Millisecond
)

// Destination bounds the samples that are on their way to one server, from all sources.
type Destination chan struct{}

// NewDestination returns a Destination with no sample on its way.
func NewDestination() Destination { return make(Destination, samplesAtOnce) }

// Attempt makes n attempts and returns those that failed. Only an attempt that could not probe is replaced by another.
func (d Destination) Attempt(ctx context.Context, window Window, n int, attempt func(context.Context) Observation) ([]Observation, error) {
	clock := tracker{Window: window}
	var failures []Observation
	for n > 0 {
		var trouble string
		for _, seen := range d.untilBlind(ctx, n, attempt) {
			if seen.Outcome == result.CouldNotProbe {
				trouble = seen.Detail
				continue
			}
			n--
			clock.blindSince = time.Time{}
			if seen.Outcome != result.OK {
				failures = append(failures, seen)
			}
		}
		if n > 0 && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if n > 0 && clock.blind(ctx) {
			return nil, errors.New(trouble)
		}
	}
	return failures, nil
}

// untilBlind starts no more attempts once one could not probe.
func (d Destination) untilBlind(ctx context.Context, n int, attempt func(context.Context) Observation) (all []Observation) {
	starting, stop := context.WithCancel(ctx)
	defer stop()
	var (
		attempts sync.WaitGroup
		mu       sync.Mutex
	)
	for ; n > 0 && starting.Err() == nil; n-- {
		select {
		case <-starting.Done():
		case d <- struct{}{}:
			attempts.Go(func() {
				release := sync.OnceFunc(func() { <-d })
				defer release()
				defer time.AfterFunc(slowSample, release).Stop()
				seen := attempt(ctx)
				if seen.Outcome == result.CouldNotProbe {
					stop()
				}
				mu.Lock()
				defer mu.Unlock()
				all = append(all, seen)
			})
		}
	}
	attempts.Wait()
	return all
}
