package retry

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

var errRefused = errors.New("refused")

func TestUntilStopsAtSuccessOrAPermanentError(t *testing.T) {
	g := NewWithT(t)
	for _, final := range []error{nil, errRefused} {
		calls := 0
		err := Until(t.Context(), 0, func() error {
			if calls++; calls < 3 {
				return errors.New("not yet")
			}
			return Permanent(final)
		})
		g.Expect(errors.Is(err, final)).To(BeTrue())
		g.Expect(calls).To(Equal(3))
	}
}

func TestUntilKeepsTheReasonWhenAnAttemptIsCutShort(t *testing.T) {
	g := NewWithT(t)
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
	g.Expect(err).To(MatchError(errRefused))
	g.Expect(err).To(MatchError(context.Canceled))
}
