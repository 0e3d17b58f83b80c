// Package suites holds the specs, a file for each area, and runs them. It is not public API: bind the specs through package e2e.
package suites

import (
	"context"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// Profile is a set of specs. Each adds to the one before.
type Profile int

// The profiles.
const (
	Core Profile = iota
	Extended
	Disruptive
)

var profileNames = []string{"core", "extended", "disruptive"}

func (p Profile) String() string { return profileNames[p] }

// Outside is the source of a spec that probes from outside the cluster.
const Outside result.OS = result.Outside

// Direction is the systems at the two ends of a spec's paths. A check of nodes has only To.
type Direction struct {
	From, To result.OS
	SameNode bool
}

// Key identifies a spec.
type Key struct {
	Stage result.Stage
	Check result.Check
	Direction
}

// Spec is one thing that should hold, over many paths.
type Spec struct {
	Key
	// Title is the name without its tags. It never changes once released.
	Title   string
	Profile Profile
	// Windows marks a spec that involves Windows nodes although its direction does not say so.
	Windows bool
	// Serial keeps other specs from running beside this one.
	Serial bool
	// Uses lists the shared fixtures that are deployed before Run.
	Uses []fixtures.Kind
	// Permissions are those that Run needs beyond the fixtures' own.
	Permissions []rbacv1.PolicyRule
	// Opens is set for a spec that opens a port or an address as the specs of that other stage do.
	Opens result.Stage
	// Announce tells the user beforehand of what Run does that they may not want.
	Announce string
	// Particulars, if set, completes Announce for one cluster, such as with the names of nodes.
	Particulars func(*Env) string
	Needs       []Need
	After       []Prerequisite
	Run         func(context.Context, *T)
}

// Labels returns the tags that stand in the name, then those that only filters use.
func (s *Spec) Labels() []string {
	labels := s.tags()
	if s.From != "" {
		labels = append(labels, "from-"+string(s.From))
	}
	if s.To != "" {
		labels = append(labels, "to-"+string(s.To))
	}
	if s.SameNode {
		labels = append(labels, "same-node")
	}
	if s.Profile == Core {
		labels = append(labels, Core.String())
	}
	return labels
}

func (s *Spec) tags() []string {
	// A Linux control must not hold the word, or FOCUS=windows would select it.
	tags := []string{"sig-network", string(result.Linux), string(s.Stage)}
	if s.involvesWindows() {
		tags = []string{"sig-windows", string(result.Windows), string(s.Stage)}
	}
	if s.Profile != Core {
		tags = append(tags, s.Profile.String())
	}
	return tags
}

func (s *Spec) involvesWindows() bool {
	return s.Windows || s.From == result.Windows || s.To == result.Windows
}

// Name is stable, and holds no node name or address.
func (s *Spec) Name() string { return "[" + strings.Join(s.tags(), "] [") + "] " + s.Title }

func (d Direction) String() string {
	if d.SameNode {
		return fmt.Sprintf("on one %s node", d.To)
	}
	return fmt.Sprintf("from %s to %s", d.From, d.To)
}

func on(os result.OS) Direction { return Direction{To: os} }

func within(os result.OS) Direction { return Direction{From: os, To: os, SameNode: true} }

func between(from, to result.OS) Direction { return Direction{From: from, To: to} }

var (
	eachSystem   = []Direction{on(result.Windows), on(result.Linux)}
	fromOutside  = []Direction{between(Outside, result.Windows), between(Outside, result.Linux)}
	withinNodes  = []Direction{within(result.Windows), within(result.Linux)}
	betweenNodes = []Direction{
		between(result.Linux, result.Windows), between(result.Windows, result.Linux),
		between(result.Windows, result.Windows), between(result.Linux, result.Linux),
	}
	betweenAndWithinNodes = slices.Concat(betweenNodes, withinNodes)
)

// inEach makes one spec for each direction.
func inEach(directions []Direction, spec func(Direction) *Spec) []*Spec {
	var specs []*Spec
	for _, direction := range directions {
		specs = append(specs, spec(direction))
	}
	return specs
}

func otherSystem(os result.OS) result.OS {
	if os == result.Linux {
		return result.Windows
	}
	return result.Linux
}
