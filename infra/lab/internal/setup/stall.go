package setup

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
)

// ErrStalled ends a start that has stopped making progress.
var ErrStalled = errors.New("the lab made no progress")

// Stall ends a start in which nothing new happens for a time. A slow machine may take as long as it needs.
type Stall struct {
	*time.Timer
	limit time.Duration
	seen  sets.Set[[3]string]
}

// NewStall starts the clock.
func NewStall(limit time.Duration, end context.CancelCauseFunc) *Stall {
	return &Stall{time.AfterFunc(limit, func() { end(fmt.Errorf("%w for %s", ErrStalled, limit)) }), limit, sets.New[[3]string]()}
}

// Follow sets the clock back whenever the cluster's events show progress, until ctx ends.
func (s *Stall) Follow(ctx context.Context, client kubernetes.Interface) {
	s.Reset(s.limit)
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if events, err := client.CoreV1().Events("").List(ctx, metav1.ListOptions{}); err == nil && s.note(events.Items) {
			s.Reset(s.limit)
		}
	}, s.limit/10)
}

// note tells whether an object has taken a step for the first time. A container that restarts takes none.
func (s *Stall) note(events []corev1.Event) (progressed bool) {
	before := s.seen.Len()
	for _, event := range events {
		if about := event.InvolvedObject; event.Type == corev1.EventTypeNormal && (about.Kind == "Pod" || about.Kind == "Node") {
			s.seen.Insert([3]string{about.Name, about.FieldPath, event.Reason})
		}
	}
	return s.seen.Len() > before
}
