package engine

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// RunOnHost is runTask in the namespace that admits HostProcess pods.
func (p *Path) RunOnHost(ctx context.Context, pod *corev1.Pod, limit time.Duration) (report fixtures.TaskReport, ran bool) {
	hosts, err := p.T.ExtraNamespace(ctx, fixtures.ForHosts)
	if err != nil {
		p.Error(err)
		return report, false
	}
	pod.Namespace = hosts.Namespace()
	p.InNamespace(hosts, func(p *Path) { report, ran = p.RunTask(ctx, pod, limit) })
	return report, ran
}

// RunTask returns the report of a pod that runs one script. If there is none, it concludes the path.
func (p *Path) RunTask(ctx context.Context, pod *corev1.Pod, limit time.Duration) (fixtures.TaskReport, bool) {
	t := p.T
	if err := t.CreatePod(ctx, pod); err != nil {
		p.Error(err)
		return fixtures.TaskReport{}, false
	}
	ended := func() *corev1.ContainerStateTerminated {
		if current := t.Watch.Pod(pod.Name); current != nil {
			return ContainerOf(current).State.Terminated
		}
		return nil
	}
	if pulled := p.AwaitPods(ctx, fixtures.Sandboxed, pod.Name) && p.AwaitPods(ctx, fixtures.Pulled, pod.Name); !pulled && ended() == nil {
		return fixtures.TaskReport{}, false
	}
	t.Watch.Await(ctx, pod.Name, limit, func() bool { return ended() != nil || t.Watch.Pod(pod.Name) == nil })
	var report fixtures.TaskReport
	log, err := t.Log(ctx, pod.Name)
	if err == nil {
		report, err = fixtures.ReadTaskReport(log)
	}
	switch end := ended(); {
	case err == nil:
		p.Pass()
	case ctx.Err() != nil, t.Watch.Pod(pod.Name) == nil, end != nil && end.ExitCode == 0:
		p.Error(err)
	case end == nil:
		p.Fail(result.NotReady, fmt.Sprintf("the pod %s had not ended after %s: %s", pod.Name, limit, t.LastEvent(pod.Name)))
	default:
		p.Fail(result.NotReady, fmt.Sprintf("the pod %s exited with status %d: %s %s", pod.Name, end.ExitCode, end.Reason, end.Message))
	}
	return report, p.OK()
}

func ContainerOf(pod *corev1.Pod) corev1.ContainerStatus {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == fixtures.Container {
			return status
		}
	}
	return corev1.ContainerStatus{}
}

func (t *T) LastEvent(pod string) string {
	if events := t.Watch.Events(pod); len(events) > 0 {
		return events[len(events)-1].Message
	}
	return "its kubelet has reported nothing"
}
