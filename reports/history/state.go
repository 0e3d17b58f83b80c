package history

// State is how a spec has fared over the runs.
type State string

// The states.
const (
	// Stable has never been red.
	Stable State = "stable"
	// Flaky goes back and forth.
	Flaky State = "flaky"
	// Broken has turned red and stayed so.
	Broken State = "broken"
	// Fixed has turned green and stayed so.
	Fixed State = "fixed"
)

// chanceLimit is the probability below which the latest streak of a spec that was flaky is taken for a real change.
const chanceLimit = 0.02

// streak is a series of equal results, with the runs that say neither left out.
type streak struct {
	result Result
	// first and last are indexes of runs.
	first, last, length int
}

func streaksOf(results []Result) []streak {
	var streaks []streak
	for i, result := range results {
		if result == Neither {
			continue
		}
		if len(streaks) == 0 || streaks[len(streaks)-1].result != result {
			streaks = append(streaks, streak{result: result, first: i})
		}
		latest := &streaks[len(streaks)-1]
		latest.last, latest.length = i, latest.length+1
	}
	return streaks
}

func count(streaks []streak, result Result) (total int) {
	for _, s := range streaks {
		if s.result == result {
			total += s.length
		}
	}
	return total
}

// stateOf takes at least one streak. changed tells whether the cluster differs between two runs.
func stateOf(streaks []streak, changed func(before, after int) bool) State {
	latest, settled := streaks[len(streaks)-1], Fixed
	if latest.result == Red {
		settled = Broken
	}
	switch {
	case count(streaks, Red) == 0:
		return Stable
	case len(streaks) <= 2:
		return settled
	case len(streaks) == 3 && latest.result == Green:
		// A single red run is a flake, unless it came with a change that was then undone.
		red := streaks[1]
		if red.length > 1 || changed(streaks[0].last, red.first) && changed(red.last, latest.first) && !changed(streaks[0].last, latest.first) {
			return Fixed
		}
		return Flaky
	case chanceOfLatest(streaks) < chanceLimit:
		return settled
	default:
		return Flaky
	}
}

// chanceOfLatest is the probability that the same results, in a random order, end in a streak as long as the latest.
func chanceOfLatest(streaks []streak) float64 {
	latest := streaks[len(streaks)-1]
	alike, all, chance := count(streaks, latest.result), count(streaks, Green)+count(streaks, Red), 1.0
	for i := range latest.length {
		chance *= float64(alike-i) / float64(all-i)
	}
	return chance
}
