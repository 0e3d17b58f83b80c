package addons

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

func TestOnlyALastingFailureEndsTheWait(t *testing.T) {
	waiting := func(reason, message string, restarts int32) corev1.ContainerStatus {
		return corev1.ContainerStatus{RestartCount: restarts, State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}}
	}
	for name, c := range map[string]struct {
		status corev1.ContainerStatus
		stuck  bool
	}{
		"a restart as the adapter moves": {waiting("CrashLoopBackOff", "", 2), false},
		"a crash loop":                   {waiting("CrashLoopBackOff", "", 5), true},
		"running at last":                {corev1.ContainerStatus{RestartCount: 6, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}, false},
		"a slow registry":                {waiting("ErrImagePull", "dial tcp 192.0.2.1:443: i/o timeout", 0), false},
		"no such tag":                    {waiting("ErrImagePull", "rpc error: code = NotFound desc = failed to pull and unpack image", 0), true},
	} {
		pod := corev1.Pod{Status: corev1.PodStatus{InitContainerStatuses: []corev1.ContainerStatus{c.status}}}
		NewWithT(t).Expect(new(Addon).willNotStart(pod)).To(Equal(c.stuck), name)
	}
}
