package addons

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/e2e-framework/klient/k8s/resources"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
)

const (
	stuckInterval  = 2 * time.Second
	explainTimeout = 15 * time.Second
	// A CNI's pod on Windows may restart as its network takes over the adapter. Five restarts take about five minutes.
	usualMaxRestarts = 5
	podsShown        = 3
	linesShown       = 5
	linesRead        = 1000
)

// missingImage is what containerd says of a pull that no retry can cure.
var missingImage = regexp.MustCompile(`code = NotFound|: not found|no match for platform`)

// afterTheError starts what a program prints below the error that ends it: its usage, or a stack trace.
var afterTheError = regexp.MustCompile(`(?m)^(Usage( of \S+)?:|goroutine \d+ .*\[)`)

// While runs a wait that depends on the add-on, and ends it if one of the add-on's pods will not start.
// Its error says what holds the pods up.
func (a *Addon) While(ctx context.Context, config *rest.Config, await func(context.Context) error) error {
	api, err := connect(config)
	if err != nil {
		return err
	}
	stuck := fmt.Errorf("%s does not start", a.Name)
	waiting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go wait.UntilWithContext(waiting, func(ctx context.Context) {
		if slices.ContainsFunc(a.unreadyPods(ctx, api), a.willNotStart) {
			stop(stuck)
		}
	}, stuckInterval)
	if err = await(waiting); err == nil {
		return nil
	}
	if errors.Is(context.Cause(waiting), stuck) {
		err = stuck
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explainTimeout)
	defer cancel()
	var explanation strings.Builder
	for _, line := range append(a.operatorComplaints(ctx, api), a.describeUnready(ctx, api)...) {
		explanation.WriteString("\n    " + redact.Text(line))
	}
	return fmt.Errorf("%w%s", err, &explanation)
}

// unreadyPods leaves out those that cannot be read just now.
func (a *Addon) unreadyPods(ctx context.Context, api *resources.Resources) (unready []corev1.Pod) {
	for _, w := range a.workloads() {
		state, err := w.rollout(ctx, api)
		selector, selectorErr := metav1.LabelSelectorAsSelector(state.pods)
		if err != nil || selectorErr != nil {
			continue
		}
		var pods corev1.PodList
		_ = api.GetControllerRuntimeClient().List(ctx, &pods, client.InNamespace(w.namespace), client.MatchingLabelsSelector{Selector: selector})
		unready = append(unready, slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return cluster.PodReady(&pod) || pod.DeletionTimestamp != nil })...)
	}
	return unready
}

func (a *Addon) willNotStart(pod corev1.Pod) bool {
	return slices.ContainsFunc(cluster.ContainerStatuses(&pod), func(status corev1.ContainerStatus) bool {
		if waiting := status.State.Waiting; waiting != nil && (waiting.Reason == "InvalidImageName" ||
			strings.Contains(waiting.Reason, "ImagePull") && missingImage.MatchString(waiting.Message)) {
			return true
		}
		return !status.Ready && status.State.Running == nil && status.RestartCount >= cmp.Or(a.MaxRestarts, usualMaxRestarts)
	})
}

func (a *Addon) describeUnready(ctx context.Context, api *resources.Resources) (lines []string) {
	pods := a.unreadyPods(ctx, api)
	if stuck := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !a.willNotStart(pod) }); len(stuck) > 0 {
		pods = stuck
	}
	for _, pod := range pods[:min(len(pods), podsShown)] {
		reason, container := holdUp(&pod)
		lines = append(lines, fmt.Sprintf("pod %s on node %q: %s", pod.Name, pod.Spec.NodeName, reason))
		if container != nil {
			lines = append(lines, lastLines(ctx, api.GetConfig(), &pod, container)...)
		}
	}
	return lines
}

// holdUp also returns the container whose log may say more.
func holdUp(pod *corev1.Pod) (string, *corev1.ContainerStatus) {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		switch waiting := status.State.Waiting; {
		case status.Ready:
		case ended != nil:
			return strings.TrimSpace(fmt.Sprintf("container %s exited with status %d after %d restarts. %s", status.Name, ended.ExitCode, status.RestartCount, ended.Message)), &status
		case waiting != nil:
			return strings.TrimSpace(fmt.Sprintf("container %s: %s %s", status.Name, waiting.Reason, waiting.Message)), nil
		default:
			return "container " + status.Name + " runs, and is not ready", &status
		}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Status != corev1.ConditionTrue && condition.Message != "" {
			return condition.Message, nil
		}
	}
	return "it has not reported", nil
}

func lastLines(ctx context.Context, config *rest.Config, pod *corev1.Pod, container *corev1.ContainerStatus) []string {
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil
	}
	// Of a container that waits to restart, the kubelet gives the last instance's log.
	options := &corev1.PodLogOptions{Container: container.Name, TailLines: new(int64(linesRead)), LimitBytes: new(int64(4 << 20))}
	text, err := clients.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	if err != nil {
		return nil
	}
	return lastMessages(string(text))
}

func lastMessages(log string) (lines []string) {
	if at := afterTheError.FindStringIndex(log); at != nil && at[0] > 0 {
		log = log[:at[0]]
	}
	for line := range strings.Lines(strings.TrimSpace(log)) {
		lines = append(lines, "    "+strings.TrimSpace(line))
	}
	return lines[max(0, len(lines)-linesShown):]
}

// operatorComplaints are the reasons that Calico's operator gives for not making a workload.
func (a *Addon) operatorComplaints(ctx context.Context, api *resources.Resources) (lines []string) {
	if a.Find("Deployment", calicoOperator) == nil {
		return nil
	}
	var statuses unstructured.UnstructuredList
	statuses.SetAPIVersion("operator.tigera.io/v1")
	statuses.SetKind("TigeraStatusList")
	// An operator that never ran has written none.
	_ = api.GetControllerRuntimeClient().List(ctx, &statuses)
	for _, status := range statuses.Items {
		conditions, _, _ := unstructured.NestedSlice(status.Object, "status", "conditions")
		for _, item := range conditions {
			if condition, _ := item.(map[string]any); condition["type"] == "Degraded" && condition["status"] == "True" {
				lines = append(lines, fmt.Sprintf("TigeraStatus %s is degraded: %v", status.GetName(), condition["message"]))
			}
		}
	}
	return lines
}
