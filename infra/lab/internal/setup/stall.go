package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"sync"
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
	mu    sync.Mutex
	seen  sets.Set[string]
}

// NewStall starts the clock.
func NewStall(limit time.Duration, end context.CancelCauseFunc) *Stall {
	return &Stall{Timer: time.AfterFunc(limit, func() { end(fmt.Errorf("%w for %s", ErrStalled, limit)) }), limit: limit, seen: sets.New[string]()}
}

// follow sets the clock back whenever a step is taken for the first time. A program that restarts takes no new one.
func (s *Stall) follow(ctx context.Context, steps func() []string) {
	wait.UntilWithContext(ctx, func(context.Context) {
		taken := steps()
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.seen.HasAll(taken...) {
			s.seen.Insert(taken...)
			s.Reset(s.limit)
		}
	}, s.limit/10)
}

var logStatement = regexp.MustCompile(`(?m)^I.* (\w+\.go:\d+)\]`)

// FollowLog takes each statement that writes to a Kubernetes program's log for a step, until ctx ends.
func (s *Stall) FollowLog(ctx context.Context, path string) {
	s.follow(ctx, func() (steps []string) {
		log, _ := os.ReadFile(path)
		for _, match := range logStatement.FindAllSubmatch(log, -1) {
			steps = append(steps, string(match[1]))
		}
		return steps
	})
}

// FollowEvents takes each normal event of a pod or a node for a step, until ctx ends.
func (s *Stall) FollowEvents(ctx context.Context, client kubernetes.Interface) {
	s.follow(ctx, func() (steps []string) {
		events, err := client.CoreV1().Events("").List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil
		}
		for _, event := range events.Items {
			if about := event.InvolvedObject; event.Type == corev1.EventTypeNormal && (about.Kind == "Pod" || about.Kind == "Node") {
				steps = append(steps, about.Name+" "+about.FieldPath+" "+event.Reason)
			}
		}
		return steps
	})
}
