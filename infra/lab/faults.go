package lab

import (
	"context"
	"fmt"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/faults"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

// Fault describes a real break that can be injected into the lab.
type Fault struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Findings are the ids that a run should report, the leading one first.
	Findings []string `json:"findings"`
	// Profile is the least that shows the fault, if the core profile does not.
	Profile string `json:"profile,omitempty"`
}

// Faults lists every fault. It needs no lab.
func Faults() []Fault {
	var all []Fault
	for _, fault := range faults.All() {
		all = append(all, Fault{fault.Name, fault.Summary, fault.Findings, fault.Profile})
	}
	return all
}

// Inject breaks the lab that is up, and returns when the faults are in force.
func (l *Lab) Inject(ctx context.Context, names ...string) error {
	for _, name := range names {
		if _, err := faults.Find(name); err != nil {
			return exit.Usage(err)
		}
	}
	return l.whileUp(ctx, func(dir layout.Dir) error { return l.inject(ctx, dir, names) })
}

// Heal undoes every fault, even one whose injection was cut short, and returns when the lab works again.
func (l *Lab) Heal(ctx context.Context) error {
	return l.whileUp(ctx, func(dir layout.Dir) error {
		healed, err := faults.Heal(ctx, dir)
		switch {
		case len(healed) > 0:
			l.say("healed %s", strings.Join(healed, ", "))
		case err == nil:
			l.say("there is no fault to heal")
		}
		return err
	})
}

func (l *Lab) whileUp(ctx context.Context, work func(layout.Dir) error) error {
	_, unlock, err := l.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	dir, err := running(ctx)
	if err != nil {
		return err
	}
	return work(dir)
}

func checkFaults(names []string, shape layout.Shape) error {
	for _, name := range names {
		fault, err := faults.Find(name)
		if err == nil {
			err = fault.Fits(shape)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Lab) inject(ctx context.Context, dir layout.Dir, names []string) error {
	shape, err := dir.Shape()
	if err != nil {
		return err
	}
	if err := checkFaults(names, shape); err != nil {
		return exit.Usage(err)
	}
	for _, name := range names {
		fault, _ := faults.Find(name)
		if err := fault.Inject(ctx, dir); err != nil {
			return fmt.Errorf("injecting %s: %w; undo what there is of it with 'hybrid-e2e lab heal'", name, err)
		}
		l.say("injected %s: %s", name, fault.On(shape).Summary)
	}
	return nil
}
