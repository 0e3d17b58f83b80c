package addons

import (
	"strings"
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

func TestTheErrorIsShownAndNotWhatFollowsIt(t *testing.T) {
	filler := strings.Repeat("  -option string\n", 20)
	for want, log := range map[string]string{
		"flag provided but not defined: -gone": "flag provided but not defined: -gone\nUsage of /opt/bin/flanneld:\n" + filler,
		"Error: unknown flag: --gone":          "Error: unknown flag: --gone\r\nUsage:\r\n" + filler,
		"panic: no such pool":                  filler + "panic: no such pool\n\ngoroutine 1 [running]:\n" + filler,
		"unknown flag: --gone":                 "Usage of agent:\n" + filler + "unknown flag: --gone\n",
		"no subnet":                            filler + "no subnet\n",
	} {
		lines := lastMessages(log)
		NewWithT(t).Expect(lines[len(lines)-1]).To(Equal("    " + want))
		NewWithT(t).Expect(len(lines)).To(BeNumerically("<=", linesShown))
	}
}
