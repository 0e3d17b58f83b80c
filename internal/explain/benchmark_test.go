package explain

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// endlessLog repeats a stretch of log.
type endlessLog struct {
	stretch string
	at      int
}

func (l *endlessLog) Read(p []byte) (int, error) {
	n := copy(p, l.stretch[l.at:])
	l.at = (l.at + n) % len(l.stretch)
	return n, nil
}

// kubeletLog returns 2,000 lines with changing ids, of which one in every so many is a sandbox error, known or not.
func kubeletLog(errorEvery int) string {
	usual := []string{
		`I0304 05:00:00.%06d    7176 kubelet.go:2461] "SyncLoop (PLEG): event for pod" pod="default/web-7dfbf869dd" event={"Type":"ContainerStarted","Data":"%064x"}`,
		`I0304 05:00:00.%06d    7176 reconciler_common.go:251] "operationExecutor.VerifyControllerAttachedVolume started for volume \"kube-api-access\" (UniqueName: \"kubernetes.io/projected/%032x\")"`,
		`E0304 05:00:00.%06d    7176 log.go:32] "ContainerStatus from runtime service failed" err="rpc error: code = NotFound desc = an error occurred when try to find container \"%064x\": not found"`,
		`I0304 05:00:00.%06d    3176 proxier.go:1203] "Hns endpoint resource" hnsID="%032x"`,
	}
	var log strings.Builder
	for i := range 2000 {
		format := usual[i%len(usual)]
		if i%errorEvery == 0 {
			format = `E0304 05:00:00.%06d    7176 log.go:32] "RunPodSandbox from runtime service failed" err="rpc error: code = Unknown desc = failed to setup network for sandbox \"%064x\": ` +
				`plugin type=\"calico\" failed (add): ` + []string{"global strict affinity should not be false for Windows node", "no sprocket"}[i/errorEvery%2] + `"`
		}
		fmt.Fprintf(&log, format+"\n", i, uint64(i)*0x9e3779b97f4a7c15)
	}
	return log.String()
}

func benchmarkLog(b *testing.B, stretch string, size int64) {
	b.SetBytes(size)
	for b.Loop() {
		explanation, err := Run(b.Context(), []string{Stdin}, Options{Stdin: io.LimitReader(&endlessLog{stretch: stretch}, size)})
		NewWithT(b).Expect(err).NotTo(HaveOccurred())
		NewWithT(b).Expect(ids(explanation.Findings)).To(HavePrefix("calico-strict-affinity unrecognised-error"))
	}
}

// BenchmarkLog shows the speed on one core with -cpu 1.
func BenchmarkLog(b *testing.B) {
	const size = 200e6
	b.Run("one error in 100 lines", func(b *testing.B) { benchmarkLog(b, kubeletLog(100), size) })
	b.Run("only errors", func(b *testing.B) { benchmarkLog(b, kubeletLog(1), size) })
	b.Run("searched for objects too", func(b *testing.B) { benchmarkLog(b, kubeletLog(100), MaxStructured) })
	b.Run("UTF-16", func(b *testing.B) {
		benchmarkLog(b, strings.Join(strings.Split(strings.ReplaceAll(kubeletLog(100), "\n", "\r\n"), ""), "\x00")+"\x00", size)
	})
}

// BenchmarkHugeLog reports all the memory that the process has taken from the system, so run it alone.
func BenchmarkHugeLog(b *testing.B) {
	benchmarkLog(b, kubeletLog(100), 2e9)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}
