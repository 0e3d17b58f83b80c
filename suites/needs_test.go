package suites

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// envOf has that many ready nodes of each system, named linux-0, windows-0 and so on, and no client.
func envOf(each int, build string) *Env {
	var nodes []*corev1.Node
	for _, os := range fixtures.Systems {
		for i := range each {
			nodes = append(nodes, &corev1.Node{
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(os, "-", i), Labels: map[string]string{corev1.LabelOSStable: string(os), corev1.LabelWindowsBuild: build}},
				Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
			})
		}
	}
	return &Env{Set: &fixtures.Set{Layout: fixtures.NewLayout(nodes, cluster.Scope{}, 0)}}
}

// The cluster is Server 2019 without DSR, and nothing is opted in to.
func TestWhatWindowsDoesNotPromiseIsSkipped(t *testing.T) {
	env := envOf(2, "10.0.17763")
	env.Features = Features{FeatureDSR: false}
	windows := func(os result.OS, kind result.SkipKind) result.SkipKind {
		if os == result.Windows {
			return kind
		}
		return ""
	}
	for _, spec := range All() {
		if !slices.Contains([]result.Stage{result.StageService, result.StageChurn}, spec.Stage) {
			continue
		}
		want := map[result.Check]result.SkipKind{
			result.CheckSessionAffinity: windows(spec.From, result.SkipWindowsLimit),
			result.CheckExternalLocal:   windows(spec.To, result.SkipLacking),
			result.CheckInternalLocal:   windows(spec.To, result.SkipOptIn),
			result.CheckHostPort:        result.SkipOptIn,
			result.CheckManyServices:    result.SkipLacking,
		}[spec.Check]
		if spec.Check == result.CheckClientAddress && spec.From == Outside {
			want = windows(spec.To, result.SkipLacking)
		}
		need, reason := spec.Unmet(env)
		if need.Kind != want {
			t.Errorf("%s: got %q (%s), want %q", spec.Name(), need.Kind, reason, want)
		}
	}
}
