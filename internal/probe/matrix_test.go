package probe

import (
	"fmt"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"
)

func TestSparsePairsCoverEveryNodeAndClassInLinearSize(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(3, 4))
	generate := func(prefix string) []Member {
		members := make([]Member, 2+random.IntN(60))
		for i := range members {
			members[i] = Member{Name: fmt.Sprint(prefix, i), Class: fmt.Sprint(prefix, random.IntN(5)), HasService: i < 2}
		}
		return members
	}
	for trial := range 100 {
		sources := generate("s")
		targets := sources
		if trial%2 == 0 {
			targets = generate("t")
		}
		byName := map[string]Member{}
		for _, member := range append(sources, targets...) {
			byName[member.Name] = member
		}
		pairs := SparsePairs(sources, targets, 0)
		covered := map[string]bool{}
		for _, pair := range pairs {
			from, to := byName[pair.From], byName[pair.To]
			covered["to "+to.Name], covered[from.Class+" "+to.Class] = true, true
			covered["hub for "+from.Name] = covered["hub for "+from.Name] || to.HasService
		}
		for _, pair := range AllPairs(sources, targets) {
			from, to := byName[pair.From], byName[pair.To]
			for _, wanted := range []string{"hub for " + from.Name, "to " + to.Name, from.Class + " " + to.Class} {
				g.Expect(covered[wanted]).To(BeTrue(), "trial %d lacks %s", trial, wanted)
			}
		}
		limit := 2*max(len(sources), len(targets)) + 2*5*5
		g.Expect(len(pairs)).To(BeNumerically("<=", limit))
	}
}
