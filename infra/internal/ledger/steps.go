package ledger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// stillWorkingInterval is how often a long step says that it has not hung.
const stillWorkingInterval = time.Minute

// Step is one piece of work. A crash can make it run again, so it must accept what it has half done.
type Step struct {
	// ID marks the step as done in the record, and so never changes. A step that has no Run, or is run Always, needs none.
	ID string
	// Name says what is done, as in "Create the switch".
	Name string
	// Creates is recorded before Run is called.
	Creates []Resource
	// Claim, if set, refuses to go on if what Creates names exists and is someone else's.
	// It is called until Creates is recorded, and not afterwards.
	Claim func(ctx context.Context) error
	// Run may be nil in a step that only holds Parallel ones.
	Run func(ctx context.Context) error
	// Always runs the step even if it has been done.
	Always bool
	// Parallel steps run side by side after Run. The failure of one does not stop the others.
	Parallel []Step
}

// Run does the steps that are not yet done, in order, and stops at the first failure.
func (l *Ledger) Run(ctx context.Context, steps []Step, progress io.Writer) error {
	shared := Shared(progress)
	for _, step := range steps {
		if err := l.runStep(ctx, step, shared); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) runStep(ctx context.Context, step Step, progress io.Writer) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if step.ID == "" && step.Run != nil && !step.Always {
		return fmt.Errorf("the step %q has no ID", step.Name)
	}
	if step.Always || !l.isDone(step.ID) {
		if err := l.perform(ctx, step, progress); err != nil {
			return fmt.Errorf("%s: %w", step.Name, err)
		}
	}
	failures := make([]error, len(step.Parallel))
	var group sync.WaitGroup
	for i, branch := range step.Parallel {
		group.Go(func() { failures[i] = l.runStep(ctx, branch, progress) })
	}
	group.Wait()
	return errors.Join(failures...)
}

func (l *Ledger) perform(ctx context.Context, step Step, progress io.Writer) error {
	recorded := len(step.Creates) > 0 && !slices.ContainsFunc(step.Creates, func(r Resource) bool { return !l.Has(r) })
	if step.Claim != nil && !recorded {
		if err := step.Claim(ctx); err != nil {
			return err
		}
	}
	if err := l.Record(step.Creates...); err != nil || step.Run == nil {
		return err
	}
	if err := announce(progress, step.Name, func() error { return step.Run(ctx) }); err != nil || step.Always {
		return err
	}
	return l.update(func(r *record) { r.Done = append(r.Done, step.ID) })
}

func (l *Ledger) isDone(id string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Contains(l.record.Done, id)
}

// Unwind removes each recorded resource, newest first, and then the folder. It goes on past a failure,
// and what could not be removed stays recorded. remove must accept a resource that was never made.
func (l *Ledger) Unwind(ctx context.Context, remove func(context.Context, Resource) error, progress io.Writer) error {
	// From here on any step's work may be gone, so a later Run must do them all.
	if err := l.update(func(r *record) { r.Done = nil }); err != nil {
		return err
	}
	var failures []error
	for _, resource := range slices.Backward(l.Resources()) {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := announce(progress, "Remove "+resource.String(), func() error { return remove(ctx, resource) })
		if err == nil {
			err = l.update(func(r *record) {
				r.Resources = slices.DeleteFunc(r.Resources, func(other Resource) bool { return other == resource })
			})
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("removing %s: %w", resource, err))
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.record = newRecord()
	return os.RemoveAll(l.dir)
}

// Describe lists the steps and what each would create.
func Describe(out io.Writer, steps []Step) error {
	var text strings.Builder
	for i, step := range steps {
		describe(&text, fmt.Sprintf("%2d. ", i+1), step)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func describe(text *strings.Builder, lead string, step Step) {
	indent := strings.Repeat(" ", len(lead))
	fmt.Fprintf(text, "%s%s\n", lead, step.Name)
	for _, resource := range step.Creates {
		fmt.Fprintf(text, "%s+ %s\n", indent, resource)
	}
	for _, branch := range step.Parallel {
		describe(text, indent+"- ", branch)
	}
}

func announce(progress io.Writer, name string, work func() error) error {
	start := time.Now()
	fmt.Fprintf(progress, "%s ...\n", name)
	ended := make(chan struct{})
	var reminder sync.WaitGroup
	reminder.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(stillWorkingInterval):
				fmt.Fprintf(progress, "%s: still working after %s\n", name, time.Since(start).Round(time.Second))
			}
		}
	})
	err := work()
	close(ended)
	reminder.Wait()
	if took := time.Since(start).Round(time.Second); err == nil && took >= 5*time.Second {
		fmt.Fprintf(progress, "%s: done in %s\n", name, took)
	}
	return err
}

// Shared returns a writer that steps running side by side may all use.
func Shared(progress io.Writer) io.Writer { return &lockedWriter{to: progress} }

type lockedWriter struct {
	mutex sync.Mutex
	to    io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.to.Write(p)
}
