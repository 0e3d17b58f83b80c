package probe

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	connectionsPerRound = 4
	// With this many connections for each member, a fair balancer misses one less than once in 10^12.
	connectionsToMiss = 36
)

// Pool is an address with several backends behind it, seen from one source.
type Pool struct {
	// Members are the identities of all that may answer.
	Members []string
	// Paths holds the path to each member that has to answer. The other members are known to be
	// broken, so while there are any, connections that fail are put down to them.
	Paths map[string]*result.Path
	// Connect makes one connection.
	Connect func(context.Context) (identity string, seen Observation)
	// Waiting, if set, hears how each path stands whenever the pool has not converged.
	Waiting func(result.Path, Observation)
}

type connection struct {
	identity string
	Observation
}

// tally is what a pool's connections have shown so far.
type tally struct {
	connections, failed, cleanRounds int
	hits, streak                     map[string]int
	lastFailure                      Observation
}

// Converge connects until Streak rounds in a row had no failure and each wanted member has answered Streak times
// since the last one, or the window closes.
func (p Pool) Converge(ctx context.Context, window Window) {
	clock := tracker{Window: window}
	seen := tally{hits: map[string]int{}, streak: map[string]int{}}
	for {
		started := time.Now()
		round := p.round(ctx)
		if i := slices.IndexFunc(round, func(d connection) bool { return d.Outcome == result.CouldNotProbe }); i >= 0 {
			if clock.blind(ctx) {
				p.settle(func(string) Observation { return round[i].Observation })
				return
			}
			continue
		}
		clock.blindSince = time.Time{}
		clean := p.count(round, &seen, func() *float64 { return clock.firstSuccess(started) })
		if seen.cleanRounds >= Streak && p.all(func(member string) bool { return seen.streak[member] >= Streak }) {
			p.settle(func(string) Observation { return Observation{Outcome: result.OK} })
			for _, path := range p.Paths {
				clock.markIfLate(path)
			}
			return
		}
		enough := seen.connections >= connectionsToMiss*len(p.Members)
		if clean && (!enough || seen.cleanRounds < Streak) {
			continue
		}
		if clock.failed(started) && (enough || len(seen.hits) == 0) {
			p.settle(func(member string) Observation { return p.blame(member, seen) })
			return
		}
		for member, path := range p.Paths {
			if p.Waiting != nil {
				p.Waiting(*path, p.blame(member, seen))
			}
		}
		_ = Sleep(ctx, window.Pause)
	}
}

func (p Pool) round(ctx context.Context) []connection {
	connections := make([]connection, connectionsPerRound*len(p.Members))
	var drawing sync.WaitGroup
	for i := range connections {
		drawing.Go(func() {
			identity, seen := p.Connect(ctx)
			if seen.Outcome == result.OK && !slices.Contains(p.Members, identity) {
				seen = Observation{Outcome: result.WrongBackend, Detail: fmt.Sprintf("%q answered, which is not among the backends", identity)}
			}
			connections[i] = connection{identity, seen}
		})
	}
	drawing.Wait()
	return connections
}

// count adds a round to the tally, and tells whether it was free of unexplained failures.
func (p Pool) count(round []connection, seen *tally, firstSuccess func() *float64) bool {
	answered, failed := 0, 0
	for _, d := range round {
		seen.connections++
		if d.Outcome != result.OK {
			failed++
			seen.lastFailure = d.Observation
			continue
		}
		answered++
		seen.hits[d.identity]++
		seen.streak[d.identity]++
		if path := p.Paths[d.identity]; path != nil && path.FirstSuccessSeconds == nil {
			path.FirstSuccessSeconds = firstSuccess()
		}
	}
	seen.failed += failed
	for _, path := range p.Paths {
		path.Attempts = seen.connections
	}
	if excused := len(p.Paths) < len(p.Members); failed == 0 || (excused && answered > 0) {
		seen.cleanRounds++
		return true
	}
	seen.cleanRounds = 0
	clear(seen.streak)
	return false
}

// blame puts failures down to the members that never answered, and to all only if every one did.
func (p Pool) blame(member string, seen tally) Observation {
	reached := func(member string) bool { return seen.hits[member] >= Streak }
	switch {
	case reached(member) && !p.all(reached):
		return Observation{Outcome: result.OK}
	case reached(member):
		return Observation{
			Outcome: seen.lastFailure.Outcome, HTTPStatus: seen.lastFailure.HTTPStatus,
			Detail: fmt.Sprintf("%d of %d connections failed: %s", seen.failed, seen.connections, seen.lastFailure.Detail),
		}
	case seen.failed*2*len(p.Members) >= seen.connections:
		// Enough failed to be this member's share.
		return seen.lastFailure
	default:
		others := strings.Join(slices.Sorted(maps.Keys(seen.hits)), ", ")
		return Observation{Outcome: result.WrongBackend, Detail: fmt.Sprintf("%s answered %d of %d connections, which went to %s", member, seen.hits[member], seen.connections, others)}
	}
}

func (p Pool) all(holds func(member string) bool) bool {
	for member := range p.Paths {
		if !holds(member) {
			return false
		}
	}
	return true
}

func (p Pool) settle(judge func(member string) Observation) {
	for member, path := range p.Paths {
		seen := judge(member)
		path.Outcome, path.Detail, path.HTTPStatus = seen.Outcome, seen.Detail, seen.HTTPStatus
	}
}
