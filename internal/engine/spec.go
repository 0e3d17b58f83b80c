// Package engine is what specs are declared with. It runs them side by side, blocks the paths whose prerequisites
// failed, and gives each spec its result.
package engine

import (
	"context"
	"reflect"
	"runtime"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// IsRestart tells whether the spec restarts a node or a part of one.
func (s *Spec) IsRestart() bool {
	return s.Stage == result.StageDisruption && s.Check != result.CheckDuring
}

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

// Key identifies a spec.
type Key struct {
	Stage result.Stage
	Check result.Check
	Direction
}

// KeyOf makes a Key. A check is any word that tells apart the specs of one stage and direction.
func KeyOf(stage result.Stage, check result.Check, direction Direction) Key {
	return Key{stage, check, direction}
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
	// Samples has the paths of Each and ReachPool sampled once they have converged.
	Samples bool
	// Uses lists the shared fixtures that are deployed before Run.
	Uses []fixtures.Kind
	// Pods is how many pods a spec made by WithPods needs on its node at one time, if fewer than usual.
	Pods int
	// NeedsDSR is why the spec is skipped if Windows does not use Direct Server Return.
	NeedsDSR string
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
	// steps is what Run runs, for a spec made by WithServices or WithPods.
	steps func(context.Context, *Steps)
}

// Location returns where the spec's body is written.
func (s *Spec) Location() (file string, line int) {
	body := reflect.ValueOf(s.Run).Pointer()
	if s.steps != nil {
		body = reflect.ValueOf(s.steps).Pointer()
	}
	return runtime.FuncForPC(body).FileLine(body)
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
	if s.InvolvesWindows() {
		tags = []string{"sig-windows", string(result.Windows), string(s.Stage)}
	}
	if s.Profile != Core {
		tags = append(tags, s.Profile.String())
	}
	return tags
}

func (s *Spec) InvolvesWindows() bool {
	return s.Windows || s.From == result.Windows || s.To == result.Windows
}

// Name is stable, and holds no node name or address.
func (s *Spec) Name() string { return "[" + strings.Join(s.tags(), "] [") + "] " + s.Title }
