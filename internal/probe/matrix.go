package probe

import "slices"

// FullMatrixNodes is the largest cluster in which every pair of nodes is probed.
const FullMatrixNodes = 12

// Member is a node, as far as planning cares.
type Member struct {
	Name string
	// Class joins what may make paths differ: OS, build and zone.
	Class string
	// HasService marks a node that every source should have among its targets, such as one that backs a Service.
	HasService bool
	// Target marks a node that the user wants tested against as many others as can be.
	Target bool
}

// Pair is a source and a target on different nodes.
type Pair struct{ From, To string }

// AllPairs joins every source to every other target.
func AllPairs(sources, targets []Member) []Pair {
	var pairs pairSet
	pairs.join(sources, targets)
	return pairs.list
}

// SparsePairs makes every node a source and a target, gives every source a target that has a Service, and covers every pair
// of classes, with a number of pairs that is linear in the nodes. A Target is also joined to that many partners, each way.
func SparsePairs(sources, targets []Member, partners int) []Pair {
	var pairs pairSet
	pairs.ring(sources, targets)
	pairs.ring(sources, slices.DeleteFunc(slices.Clone(targets), func(m Member) bool { return !m.HasService }))
	targetClasses := byClass(targets)
	for _, from := range byClass(sources) {
		for _, to := range targetClasses {
			pairs.ring(from[:min(len(from), 2)], to[:min(len(to), 2)])
		}
	}
	chosen := func(members []Member) []Member {
		return slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return !m.Target })
	}
	pairs.join(chosen(sources), Spread(targets, partners))
	pairs.join(Spread(sources, partners), chosen(targets))
	return pairs.list
}

// Spread returns up to n members, taking from each class in turn.
func Spread(members []Member, n int) []Member {
	classes := byClass(members)
	var chosen []Member
	for round := 0; len(chosen) < min(n, len(members)); round++ {
		for _, class := range classes {
			if round < len(class) && len(chosen) < n {
				chosen = append(chosen, class[round])
			}
		}
	}
	return chosen
}

func byClass(members []Member) [][]Member {
	var classes [][]Member
	index := map[string]int{}
	for _, member := range members {
		i, known := index[member.Class]
		if !known {
			i, index[member.Class] = len(classes), len(classes)
			classes = append(classes, nil)
		}
		classes[i] = append(classes[i], member)
	}
	return classes
}

type pairSet struct {
	list []Pair
	seen map[Pair]bool
}

func (s *pairSet) add(from, to Member) {
	pair := Pair{from.Name, to.Name}
	if from.Name == to.Name || s.seen[pair] {
		return
	}
	if s.seen == nil {
		s.seen = map[Pair]bool{}
	}
	s.seen[pair] = true
	s.list = append(s.list, pair)
}

func (s *pairSet) join(sources, targets []Member) {
	for _, from := range sources {
		for _, to := range targets {
			s.add(from, to)
		}
	}
}

// ring uses each source and each target at least once, stepping past a node's pairing with itself.
func (s *pairSet) ring(sources, targets []Member) {
	if len(sources) == 0 || len(targets) == 0 {
		return
	}
	for i := range max(len(sources), len(targets)) {
		from, to := sources[i%len(sources)], targets[(i+1)%len(targets)]
		if from.Name == to.Name {
			to = targets[(i+2)%len(targets)]
		}
		s.add(from, to)
	}
}
