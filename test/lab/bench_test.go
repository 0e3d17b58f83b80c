//go:build lab && full

package lab_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/internal/waits"
	"github.com/hybrid-e2e/hybrid-e2e/internal/watch"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/apiproxy"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// BenchmarkLabProbes opens TCP connections from a Linux pod across the overlay: through our stream, and with one exec for each.
func BenchmarkLabProbes(b *testing.B) {
	ctx, g := b.Context(), NewWithT(b)
	set := deployProbePods(b, labtest.Shared(b).Cluster(b))
	from, to := set.Nodes(result.Linux)[0], set.Nodes(result.Linux)[1]
	g.Expect(set.StartAgent(ctx, to.Pod(fixtures.Backend))).To(Succeed())
	prober, err := set.StartProber(ctx, from, from.Pod(fixtures.Client))
	g.Expect(err).NotTo(HaveOccurred())
	request := agent.Request{Kind: agent.KindConnect, Address: net.JoinHostPort(set.Watch.Pod(to.Pod(fixtures.Backend)).Status.PodIP, strconv.Itoa(agent.HTTPPort))}
	g.Eventually(prober.Probe).WithArguments(ctx, request).WithTimeout(time.Minute).Should(HaveField("Outcome", agent.OK))
	pod := &probe.Pod{Cluster: set.Cluster, Namespace: set.Namespace(), Name: from.Pod(fixtures.Client)}

	rate := func(count, workers int, once func() error) float64 {
		var group errgroup.Group
		group.SetLimit(workers)
		started := time.Now()
		for range count {
			group.Go(once)
		}
		g.Expect(group.Wait()).To(Succeed())
		return float64(count) / time.Since(started).Seconds()
	}
	for b.Loop() {
		execs := rate(300, 15, func() error {
			return pod.Exec(ctx, []string{"/agnhost", "connect", "--timeout=5s", request.Address}, strings.NewReader(""), io.Discard, io.Discard)
		})
		streamed := rate(20000, 64, func() error {
			if response := prober.Probe(ctx, request); response.Outcome != agent.OK {
				return errors.New(response.Detail)
			}
			return nil
		})
		b.ReportMetric(execs, "exec-probes/s")
		b.ReportMetric(streamed, "stream-probes/s")
		b.ReportMetric(streamed/execs, "times")
	}
}

func deployProbePods(b *testing.B, target *cluster.Cluster) *fixtures.Set {
	ctx, g := b.Context(), NewWithT(b)
	limits, _ := waits.ForLab(4, false, nil)
	set := &fixtures.Set{
		Manifests: fixtures.Manifests{RunID: "bench"}, Cluster: target, Waits: limits,
		Streams: probe.NewStreams(ctx, probe.MaxStreams), AgentInstaller: &probe.AgentInstaller{Stall: limits.Delivery},
	}
	var err error
	set.Watch, err = watch.Start(ctx, target.Config, watch.Scope{Namespace: set.Namespace()}, set.APIRetry())
	g.Expect(err).NotTo(HaveOccurred())
	set.Layout = fixtures.NewLayout(set.Watch.Nodes(), cluster.Scope{}, 0)
	b.Cleanup(func() { g.Expect(set.Close(context.Background())).To(Succeed()) })
	g.Expect(set.Open(ctx)).To(Succeed())
	g.Expect(set.Deploy(ctx, fixtures.ProbePods)).Error().NotTo(HaveOccurred())
	for _, pod := range set.Watch.Pods() {
		g.Expect(set.AwaitPod(ctx, pod.Name, fixtures.Running, func(*corev1.Pod, string) bool { return false })).Error().NotTo(HaveOccurred())
	}
	return set
}

// benchmarkRun times whole commands, clean-up included, and returns the mean seconds until the verdict.
func benchmarkRun(b *testing.B, lab labtest.Lab, flags ...string) float64 {
	// The first run, which also unpacks the images, is not timed: its requests are counted.
	var requests atomic.Int64
	proxy := apiproxy.Start(b, lab.Kubeconfig(b), nil, func(http.ResponseWriter, *http.Request) bool { return requests.Add(1) < 0 })
	expectCleanPass(b, lab.Run(b, append(flags, "--kubeconfig", proxy.Kubeconfig)...))
	var untilVerdict float64
	for b.Loop() {
		run := lab.Run(b, flags...)
		expectCleanPass(b, run)
		untilVerdict += run.Report.Run.Seconds
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/run")
	b.ReportMetric(untilVerdict/float64(b.N), "s/verdict")
	b.ReportMetric(float64(requests.Load()), "requests")
	return untilVerdict / float64(b.N)
}

// BenchmarkLabSampling times the core profile until its verdict, in alternating pairs with a build that takes no samples.
func BenchmarkLabSampling(b *testing.B) {
	const pairs = 5
	lab, g, sampled, unsampled := labtest.Shared(b), NewWithT(b), labtest.Binary(), buildUnsampled(b)
	timeRun := func(binary string) float64 {
		b.Setenv("HYBRID_E2E_BIN", binary)
		run := lab.Run(b)
		expectCleanPass(b, run)
		took := slices.ContainsFunc(run.Report.Specs, func(spec result.Spec) bool { return spec.Samples != nil && spec.Samples.Taken > 0 })
		g.Expect(took).To(Equal(binary == sampled))
		return run.Report.Run.Seconds
	}
	// The first run unpacks the images.
	timeRun(sampled)
	for b.Loop() {
		var ratios []float64
		for range pairs {
			ratios = append(ratios, timeRun(sampled)/timeRun(unsampled))
		}
		b.Logf("the ratios are %.2f", ratios)
		b.ReportMetric(slices.Sorted(slices.Values(ratios))[pairs/2], "times-unsampled")
	}
}

// buildUnsampled changes one constant as it compiles, so that the product needs no switch that would hide faults.
func buildUnsampled(b *testing.B) string {
	g, dir := NewWithT(b), b.TempDir()
	original, _ := filepath.Abs("../../internal/probe/sample.go")
	changed, overlay, binary := filepath.Join(dir, "sample.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "hybrid-e2e")
	source, err := os.ReadFile(original)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(changed, regexp.MustCompile(`firstSample = \d+`).ReplaceAll(source, []byte("firstSample = 0")), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace": {%q: %q}}`, original, changed), 0o600)).To(Succeed())
	built := labtest.Capture(b, exec.Command("go", "build", "-overlay", overlay, "-o", binary, "../../cmd/hybrid-e2e"))
	g.Expect(built.Status).To(BeZero(), built.String)
	return binary
}

func BenchmarkLabExtended(b *testing.B) { benchmarkRun(b, labtest.Shared(b), "--profile", "extended") }

func BenchmarkLabInterrupt(b *testing.B) {
	lab := labtest.Shared(b)
	for b.Loop() {
		run := startRun(b, lab)
		run.awaitLine(b, "[sandbox]")
		signalled := time.Now()
		NewWithT(b).Expect(run.Process.Signal(syscall.SIGINT)).To(Succeed())
		run.awaitLine(b, "wrote")
		b.ReportMetric(time.Since(signalled).Seconds(), "s/reports")
		run.status()
	}
}

// BenchmarkOwnLab makes labs of its own, so it runs in a process with no shared one.
func BenchmarkOwnLab(b *testing.B) {
	verdicts := map[int]float64{}
	for _, nodes := range []int{4, 24} {
		b.Run(strconv.Itoa(nodes)+"-nodes", func(b *testing.B) {
			lab, half, started := labtest.Private(b), strconv.Itoa(nodes/2), time.Now()
			lab.Must(b, "lab", "up", "--linux", half, "--windows", half)
			up := time.Since(started)
			verdicts[nodes] = benchmarkRun(b, lab)
			if baseline := verdicts[4]; nodes > 4 && baseline > 0 {
				b.ReportMetric(verdicts[nodes]/baseline, "times-4-nodes")
			}
			b.ReportMetric(up.Seconds(), "s/up")
		})
	}
}
