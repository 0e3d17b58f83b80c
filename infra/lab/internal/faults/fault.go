// Package faults breaks the lab for real: in packets, processes, CNI results and objects.
// Nothing that a fault leaves in the cluster holds its name.
package faults

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/internal/atomicfile"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// timeout bounds the injection, or the healing, of one fault.
const timeout = 3 * time.Minute

// Fault is one way to break the lab.
type Fault struct {
	Name, Summary string
	// Findings are the ids that a run should report, the leading one first.
	Findings []string
	// Profile is the least that shows the fault, if the core profile does not.
	Profile string
	// needs names the nodes that the lab must have.
	needs []string
	// steps are for a lab on Flannel.
	steps []step
}

// On returns the fault as a lab of that shape has it. It has no steps if it needs another CNI.
func (f Fault) On(shape layout.Shape) Fault {
	if !shape.HasCalico() || slices.Contains(forAnyCNI, f.Name) {
		return f
	}
	onIt := onCalico()[f.Name]
	f.Summary, f.steps = onIt.Summary, onIt.steps
	return f
}

// action changes the lab, or waits for a change.
type action func(context.Context, *target) error

// step is one change and its undoing. Either may be nil. undo must also work if do never ran, or ran in part.
type step struct{ do, undo action }

// All returns the faults in the order of the stages that they break, the founding cases first.
func All() []Fault {
	return slices.Concat(founding(), ofNodes(), ofPodTraffic(), ofServices(), ofExposure(), ofExtendedProfile(), ofPoliciesAndRoutes(), ofRestarts())
}

// Find returns the fault of that name.
func Find(name string) (Fault, error) {
	for _, fault := range All() {
		if fault.Name == name {
			return fault, nil
		}
	}
	return Fault{}, fmt.Errorf("the lab has no fault %q: 'hybrid-e2e lab faults' lists them", name)
}

// Fits refuses a lab that lacks the CNI or a node which the fault needs.
func (f Fault) Fits(shape layout.Shape) error {
	if len(f.On(shape).steps) == 0 {
		return fmt.Errorf("the fault %s needs a lab on Flannel; on Calico there are %s",
			f.Name, strings.Join(append(slices.Sorted(maps.Keys(onCalico())), forAnyCNI...), ", "))
	}
	for _, name := range f.needs {
		if _, ok := shape.Node(name); !ok {
			return fmt.Errorf("the fault %s needs a lab that has the node %s", f.Name, name)
		}
	}
	return nil
}

// Inject returns when the fault is in force. It records the fault first, so that Heal knows of it whatever happens.
func (f Fault) Inject(ctx context.Context, dir layout.Dir) error {
	injected, err := Injected(dir)
	if err != nil {
		return err
	}
	if !slices.Contains(injected, f.Name) {
		if err := record(dir, append(injected, f.Name)); err != nil {
			return err
		}
	}
	return f.perform(ctx, dir, func(steps []step) (actions []action) {
		for _, s := range steps {
			actions = append(actions, s.do)
		}
		return actions
	})
}

// Heal undoes the faults, the latest first, and returns the names of those that it undid.
func Heal(ctx context.Context, dir layout.Dir) (healed []string, err error) {
	injected, err := Injected(dir)
	if err != nil {
		return nil, err
	}
	for i, name := range slices.Backward(injected) {
		fault, err := Find(name)
		if err == nil {
			err = fault.perform(ctx, dir, undoing)
		}
		if err == nil {
			err = record(dir, injected[:i])
		}
		if err != nil {
			return healed, fmt.Errorf("healing %s: %w; try again, or start afresh with 'hybrid-e2e lab down'", name, err)
		}
		healed = append(healed, name)
	}
	return healed, nil
}

func undoing(steps []step) (actions []action) {
	for _, s := range slices.Backward(steps) {
		actions = append(actions, s.undo)
	}
	return actions
}

func (f Fault) perform(ctx context.Context, dir layout.Dir, actionsOf func([]step) []action) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	shape, err := dir.Shape()
	if err != nil {
		return err
	}
	c, err := cluster.Kubeconfig{Path: dir.Kubeconfig()}.Connect()
	if err != nil {
		return err
	}
	return inOrder(actionsOf(f.On(shape).steps)...)(ctx, &target{Cluster: c, dir: dir, shape: shape, id: fmt.Sprintf("%.4x", sha256.Sum256([]byte(f.Name)))})
}

func inOrder(actions ...action) action {
	return func(ctx context.Context, t *target) error {
		for _, act := range actions {
			if act == nil {
				continue
			}
			if err := act(ctx, t); err != nil {
				return err
			}
		}
		return nil
	}
}

// Injected returns the names of the faults that have not been healed.
func Injected(dir layout.Dir) ([]string, error) {
	names, err := os.ReadFile(dir.Path("faults"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(string(names)), err
}

func record(dir layout.Dir, names []string) error {
	return atomicfile.Write(dir.Path("faults"), atomicfile.Content([]byte(strings.Join(names, "\n"))))
}
