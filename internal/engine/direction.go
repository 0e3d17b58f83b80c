package engine

import (
	"fmt"
	"slices"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

var FromLinuxPods = []Direction{Between(result.Linux, result.Windows), Between(result.Linux, result.Linux)}

var FromEachSystem = []Direction{{From: result.Windows}, {From: result.Linux}}

// Outside is the source of a spec that probes from outside the cluster.
const Outside result.OS = result.Outside

// Direction is the systems at the two ends of a spec's paths. A check of nodes has only To.
type Direction struct {
	From, To result.OS
	SameNode bool
}

func (d Direction) String() string {
	if d.SameNode {
		return fmt.Sprintf("on one %s node", d.To)
	}
	return fmt.Sprintf("from %s to %s", d.From, d.To)
}

// On is the direction of a check of nodes.
func On(os result.OS) Direction { return Direction{To: os} }

// Within is the direction of traffic that stays on a node.
func Within(os result.OS) Direction { return Direction{From: os, To: os, SameNode: true} }

// Between is the direction of traffic from one node to another.
func Between(from, to result.OS) Direction { return Direction{From: from, To: to} }

var (
	EachSystem   = []Direction{On(result.Windows), On(result.Linux)}
	FromOutside  = []Direction{Between(Outside, result.Windows), Between(Outside, result.Linux)}
	WithinNodes  = []Direction{Within(result.Windows), Within(result.Linux)}
	BetweenNodes = []Direction{
		Between(result.Linux, result.Windows), Between(result.Windows, result.Linux),
		Between(result.Windows, result.Windows), Between(result.Linux, result.Linux),
	}
	BetweenAndWithinNodes = slices.Concat(BetweenNodes, WithinNodes)
)

// InEach makes one spec for each direction.
func InEach(directions []Direction, spec func(Direction) *Spec) []*Spec {
	var specs []*Spec
	for _, direction := range directions {
		specs = append(specs, spec(direction))
	}
	return specs
}

func OtherSystem(os result.OS) result.OS {
	if os == result.Linux {
		return result.Windows
	}
	return result.Linux
}
