package cluster

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// PodReady tells whether a pod's Ready condition is true.
func PodReady(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue
		}
	}
	return false
}

// PodEnded tells whether the pod has ended or is being removed, so that its state is no longer a symptom.
func PodEnded(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// PodState is what kubectl would show as the pod's status.
func PodState(pod *corev1.Pod) string {
	for _, status := range ContainerStatuses(pod) {
		if waiting := status.State.Waiting; waiting != nil && waiting.Reason != "" {
			return waiting.Reason
		}
	}
	if pod.Status.Phase == corev1.PodRunning && !PodReady(pod) {
		return "Running, not ready"
	}
	return cmp.Or(string(pod.Status.Phase), "not ready")
}

// ContainerStatuses has those of the init containers first.
func ContainerStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	if len(pod.Status.InitContainerStatuses) == 0 {
		return pod.Status.ContainerStatuses
	}
	return append(append([]corev1.ContainerStatus(nil), pod.Status.InitContainerStatuses...), pod.Status.ContainerStatuses...)
}

// IsPullFailure tells whether a container waits for this reason because its image cannot be pulled.
func IsPullFailure(reason string) bool {
	return reason == "ErrImagePull" || reason == "ImagePullBackOff" || reason == "InvalidImageName" || reason == "ErrImageNeverPull"
}

// ContainerFails is false for a pod that may merely be slow, as one that pulls a Windows image is.
func ContainerFails(pod *corev1.Pod) bool {
	state := PodState(pod)
	return IsPullFailure(state) || state == "CrashLoopBackOff" || strings.HasSuffix(state, "Error")
}
