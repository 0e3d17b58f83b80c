package retry

import (
	"context"
	"errors"
	"testing"
	"time"
)

var errRefused = errors.New("refused")

func TestUntilStopsAtSuccessOrAPermanentError(t *testing.T) {
	for _, final := range []error{nil, errRefused} {
		calls := 0
		err := Until(t.Context(), 0, func() error {
			if calls++; calls < 3 {
				return errors.New("not yet")
			}
			return Permanent(final)
		})
		if !errors.Is(err, final) || calls != 3 {
			t.Errorf("got %v after %d calls, want %v after 3", err, calls, final)
		}
	}
}

func TestUntilKeepsTheReasonWhenAnAttemptIsCutShort(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	err := Until(ctx, time.Millisecond, func() error {
		if calls++; calls == 1 {
			return errRefused
		}
		cancel()
		return ctx.Err()
	})
	if !errors.Is(err, errRefused) || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want both the refusal and the cancellation", err)
	}
}
