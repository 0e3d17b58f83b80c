package suites

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

var windowsExists = Key{result.StageNodes, result.CheckWindowsExists, on(result.Windows)}

func nodeSpecs() []*Spec {
	return slices.Concat(
		[]*Spec{{Key: windowsExists, Title: "the cluster has windows nodes", Run: checkWindowsExists}},
		inEach(eachSystem, nodesReady), inEach(eachSystem, kubeletsReachable), []*Spec{networkDaemonSets(), networkAgents()},
	)
}

func checkWindowsExists(ctx context.Context, t *T) {
	if len(t.Nodes(result.Windows)) > 0 {
		t.Each(ctx, t.Routes(), (*Path).Pass)
		return
	}
	var leftOut []string
	for _, name := range slices.Sorted(maps.Keys(t.Untested)) {
		if node := t.Watch.Node(name); node != nil && cluster.IsWindows(node) {
			leftOut = append(leftOut, name+": "+t.Untested[name])
		}
	}
	if len(leftOut) > 0 {
		t.Fail("there is no Windows node to test, since all are left out:\n" + strings.Join(leftOut, "\n"))
		return
	}
	t.Fail("the cluster has no Windows node: none is labelled kubernetes.io/os=windows, so none has joined")
}

func nodesReady(d Direction) *Spec {
	spec := &Spec{
		Key: Key{result.StageNodes, result.CheckReady, d}, Title: fmt.Sprintf("%s nodes are Ready", d.To),
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.Routes(), func(p *Path) {
				if p.Pass(); p.Target.Unready != "" {
					p.Fail(result.NotReady, p.Target.Unready)
				}
			})
		},
	}
	if d.To == result.Windows {
		spec.After = []Prerequisite{{Key: windowsExists}}
	}
	return spec
}

func kubeletsReachable(d Direction) *Spec {
	return &Spec{
		Key: Key{result.StageNodes, result.CheckKubelet, d}, Title: fmt.Sprintf("the API server reaches the kubelets of %s nodes", d.To),
		Uses:  []fixtures.Kind{fixtures.ProbePods},
		After: []Prerequisite{after(ByTarget, result.StageNodes, result.CheckReady, d)},
		Run: func(ctx context.Context, t *T) {
			t.Each(ctx, t.Routes(), func(p *Path) {
				deadline := time.Now().Add(t.Waits.Kubelet)
				for askKubelet(ctx, p); !p.OK() && time.Now().Before(deadline) && probe.Sleep(ctx, t.Waits.Pause) == nil; {
					askKubelet(ctx, p)
				}
			})
		},
	}
}

// askKubelet requests our own pod's log, which needs far less right than the node's proxy. Any answer of the kubelet's will do.
func askKubelet(ctx context.Context, p *Path) {
	pods, name := p.t.Cluster.Client.CoreV1().Pods(p.t.Namespace()), p.Target.Pod(fixtures.Client)
	asking, cancel := context.WithTimeout(ctx, p.t.Waits.Kubelet)
	defer cancel()
	err := pods.GetLogs(name, &corev1.PodLogOptions{Container: fixtures.Container, LimitBytes: new(int64(1))}).Do(asking).Error()
	if err == nil || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) {
		p.Pass()
		return
	}
	// The kubelet is to blame only if the API server itself answers at the first try.
	tries := 0
	apiErr := p.t.Patience().Do(ctx, func(ctx context.Context) error {
		tries++
		_, err := pods.Get(ctx, name, metav1.GetOptions{})
		return err
	})
	var status apierrors.APIStatus
	switch {
	case apiErr != nil:
		p.Error(apiErr)
	case tries > 1:
		askKubelet(ctx, p)
	case errors.Is(err, context.DeadlineExceeded):
		p.Fail(result.Timeout, fmt.Sprintf("the API server got no answer from the kubelet at %s within %s", p.Target.Address, p.t.Waits.Kubelet))
	case errors.As(err, &status) && status.Status().Code >= http.StatusInternalServerError:
		p.Fail(result.Unreachable, err.Error())
	default:
		p.Error(err)
	}
}
