// Package retry repeats an attempt until it works, and keeps the reason why it did not.
package retry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// Permanent marks an error that another attempt would not cure. It returns nil for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanent{err}
}

// Until calls attempt, with a pause between calls, until it succeeds, fails permanently or ctx ends.
// In the last case the error holds both the context's and that of the last attempt that was not cut short.
func Until(ctx context.Context, pause time.Duration, attempt func() error) error {
	cut, err := repeat(ctx, wait.Backoff{Duration: pause}, attempt)
	if cut {
		return fmt.Errorf("%w; the last attempt: %w", ctx.Err(), err)
	}
	return err
}

// For is Until with a limit, which cuts no attempt short. It returns the error of the last attempt as it is.
func For(ctx context.Context, limit, pause time.Duration, attempt func() error) error {
	return WithBackoff(ctx, limit, wait.Backoff{Duration: pause}, attempt)
}

// WithBackoff is For with pauses that grow.
func WithBackoff(ctx context.Context, limit time.Duration, pauses wait.Backoff, attempt func() error) error {
	deadline := time.Now().Add(limit)
	_, err := repeat(ctx, pauses, func() error {
		err := attempt()
		if time.Now().After(deadline) {
			return Permanent(err)
		}
		return err
	})
	return err
}

func repeat(ctx context.Context, pauses wait.Backoff, attempt func() error) (cut bool, last error) {
	err := pauses.DelayFunc().Until(ctx, true, true, func(context.Context) (done bool, _ error) {
		err := attempt()
		if done = err == nil || errors.As(err, new(permanent)); done || last == nil || ctx.Err() == nil {
			last = err
		}
		return done, nil
	})
	return err != nil, last
}
