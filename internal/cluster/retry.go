package cluster

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

// APIRetry repeats requests to an API server that restarts, throttles or stalls.
type APIRetry struct {
	// Request bounds one attempt, and Total all of them.
	Request, Total time.Duration
}

// Do repeats call until it succeeds, is refused, or the total time has passed.
func (r APIRetry) Do(ctx context.Context, call func(context.Context) error) error {
	pauses := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: math.MaxInt, Cap: 2 * time.Second}
	return retry.WithBackoff(ctx, r.Total, pauses, func() error {
		attempt, cancel := context.WithTimeout(ctx, r.Request)
		defer cancel()
		err := call(attempt)
		if !transient(err) {
			return retry.Permanent(err)
		}
		return err
	})
}

func transient(err error) bool {
	var refusal apierrors.APIStatus
	if !errors.As(err, &refusal) {
		return true
	}
	status := refusal.Status()
	// A new namespace refuses pods until its controllers have caught up with it.
	catchingUp := strings.Contains(status.Message, `serviceaccount "default" not found`) || strings.Contains(status.Message, "status unknown for quota")
	return catchingUp || status.Code == http.StatusTooManyRequests || status.Code >= http.StatusInternalServerError
}

// IsRefusal tells whether the error is the answer of an admission rule, a webhook or a quota.
func IsRefusal(err error) bool {
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) || apierrors.IsAlreadyExists(err) || apierrors.IsUnauthorized(err) || apierrors.IsNotFound(err) {
		return false
	}
	return !transient(err) || strings.Contains(answer.Status().Message, "webhook")
}
