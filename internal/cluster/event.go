package cluster

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// LastSeen returns when the event last happened, whichever events API wrote it.
func LastSeen(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}
