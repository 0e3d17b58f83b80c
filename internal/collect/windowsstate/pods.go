package windowsstate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
)

const (
	pollInterval   = 500 * time.Millisecond
	requestTimeout = 15 * time.Second
	maxOutput      = 32 << 20
)

// readStates runs the script on each node, in a namespace of its own: no other of ours admits privileged pods.
func (r *reader) readStates(ctx context.Context, nodes []string) {
	if len(nodes) == 0 {
		return
	}
	runID := cmp.Or(r.options.RunID, rand.String(6))
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: cluster.ManagedBy + "-" + runID + "-state", Labels: labels(runID)}}
	maps.Copy(namespace.Labels, r.options.NamespaceLabels)
	for _, mode := range []string{"enforce", "audit", "warn"} {
		namespace.Labels["pod-security.kubernetes.io/"+mode] = "privileged"
	}
	r.say("Reading the state of %s with HostProcess pods in namespace %s.", strings.Join(nodes, ", "), namespace.Name)
	// An interrupt must not leave it unknown whether the namespace was made.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	if _, err := r.Client.CoreV1().Namespaces().Create(creating, namespace, metav1.CreateOptions{}); err != nil {
		r.couldNotRead("state of the Windows nodes", err)
		return
	}
	defer r.remove(ctx, namespace.Name)

	var group sync.WaitGroup
	for i, node := range nodes {
		group.Go(func() {
			meta := metav1.ObjectMeta{Namespace: namespace.Name, Name: fmt.Sprintf("windows-state-%d", i+1), Labels: labels(runID)}
			if err := r.readState(ctx, meta, node); err != nil && ctx.Err() == nil {
				r.couldNotRead(stateOf(node), err)
			}
		})
	}
	group.Wait()
}

func labels(runID string) map[string]string {
	return map[string]string{cluster.ManagedByLabel: cluster.ManagedBy, cluster.RunLabel: runID, cluster.RoleLabel: "windows-state"}
}

func (r *reader) remove(ctx context.Context, namespace string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	if err := r.Client.CoreV1().Namespaces().Delete(ctx, namespace, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		r.say("Could not remove namespace %s: %v. Remove it with hybrid-e2e cleanup.", namespace, err)
	}
}

func (r *reader) pod(meta metav1.ObjectMeta, node string, timeout time.Duration) (*corev1.Pod, error) {
	state, err := container(cmp.Or(r.options.Image, Image))
	return &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{
		NodeName:      node,
		NodeSelector:  map[string]string{corev1.LabelOSStable: string(corev1.Windows)},
		OS:            &corev1.PodOS{Name: corev1.Windows},
		Tolerations:   []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		HostNetwork:   true,
		RestartPolicy: corev1.RestartPolicyNever,
		// The pod ends by itself even if this program is killed.
		ActiveDeadlineSeconds:         new(int64((timeout + time.Minute).Seconds())),
		TerminationGracePeriodSeconds: new(int64(1)),
		AutomountServiceAccountToken:  new(false),
		SecurityContext: &corev1.PodSecurityContext{WindowsOptions: &corev1.WindowsSecurityContextOptions{
			HostProcess: new(true), RunAsUserName: new(`NT AUTHORITY\SYSTEM`),
		}},
		Containers: []corev1.Container{state},
	}}, err
}

func (r *reader) readState(ctx context.Context, meta metav1.ObjectMeta, node string) error {
	timeout := cmp.Or(r.options.Timeout, defaultTimeout)
	pod, err := r.pod(meta, node, timeout)
	if err == nil && r.options.PatchPod != nil {
		pod, err = r.options.PatchPod(pod)
	}
	if err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := r.create(waiting, pod); err != nil {
		return err
	}
	status := r.await(waiting, pod)
	if status.Phase == "" || status.Phase == corev1.PodPending {
		return fmt.Errorf("its HostProcess pod did not start: %s", cmp.Or(whyWaiting(status), "it was still pending after "+timeout.String()))
	}

	reading, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	answer := r.Client.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{LimitBytes: new(int64(maxOutput))}).Do(reading)
	if err := answer.Error(); err != nil {
		return fmt.Errorf("reading the log of its HostProcess pod: %w", err)
	}
	output, _ := answer.Raw()
	state, ok := parse(node, string(output))
	if !ok {
		return fmt.Errorf("its HostProcess pod printed no state: %.500s", cmp.Or(strings.TrimSpace(string(output)), whyWaiting(status), string(status.Phase)))
	}
	if status.Phase == corev1.PodRunning {
		state.Problems = append(state.Problems, fmt.Sprintf("the script had not finished after %s; HNS, which it asks last, may hang", timeout))
	}
	r.update(func(found *diagnose.Snapshot) { found.Windows = append(found.Windows, state) })
	return nil
}

// create waits for the new namespace's service account, without which no pod is admitted.
func (r *reader) create(ctx context.Context, pod *corev1.Pod) (err error) {
	ended := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		_, err = r.Client.CoreV1().Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{})
		return !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "error looking up service account"), nil
	})
	return cmp.Or(err, ended)
}

// await returns the last status seen, once the pod has ended, its pull has failed, or time is up.
func (r *reader) await(ctx context.Context, pod *corev1.Pod) (status corev1.PodStatus) {
	_ = wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		if current, err := r.Client.CoreV1().Pods(pod.Namespace).Get(ctx, pod.Name, metav1.GetOptions{}); err == nil {
			status = current.Status
		}
		reason, _, _ := strings.Cut(whyWaiting(status), " ")
		return status.Phase == corev1.PodSucceeded || status.Phase == corev1.PodFailed || reason == "ImagePullBackOff" || reason == "InvalidImageName", nil
	})
	return status
}

func whyWaiting(status corev1.PodStatus) string {
	for _, container := range status.ContainerStatuses {
		if state := container.State.Waiting; state != nil {
			return strings.TrimSpace(state.Reason + " " + state.Message)
		} else if state := container.State.Terminated; state != nil {
			return strings.TrimSpace(state.Reason + " " + state.Message)
		}
	}
	return status.Message
}
