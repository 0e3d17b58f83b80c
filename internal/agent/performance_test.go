package agent

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// serveSlowly is a backend that waits before each answer, and hangs up in place of one.
func serveSlowly(t *testing.T, delay time.Duration, hangUpAt int32) string {
	var requests atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if time.Sleep(delay); requests.Add(1) == hangUpAt {
			_, _ = io.Copy(io.Discard, r.Body)
			panic(http.ErrAbortHandler)
		}
		Backend{Identity: "backend-0"}.ServeHTTP(w, r)
	}))
	server.Listener = lastingListener{server.Listener}
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestHTTPTheBackendOutlivesConnectionsThatAreResetAtOnce(t *testing.T) {
	g := NewWithT(t)
	listener, err := listenTCP(t.Context(), "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	go func() { _ = http.Serve(listener, Backend{}) }()
	got := Probe(t.Context(), Request{Kind: KindLatency, Count: 50, Address: listener.Addr().String(), Timeout: patient})
	g.Expect(got.Outcome).To(Equal(OK), got.Detail)
}

func TestHTTPLatencyHoldsTheServersDelay(t *testing.T) {
	g := NewWithT(t)
	got := Probe(t.Context(), Request{Kind: KindLatency, Count: 5, Address: serveSlowly(t, 20*time.Millisecond, 0), Timeout: patient})
	g.Expect(got).To(And(HaveField("Outcome", OK), HaveField("Identity", "backend-0")), got.Detail)
	g.Expect(got.ConnectTimes).To(And(HaveLen(5), HaveEach(BeNumerically(">", 0))))
	g.Expect(got.RequestTimes).To(And(HaveLen(5), HaveEach(BeNumerically(">=", 19*time.Millisecond))))
}

func TestHTTPThroughputCountsOnlyWhatWasAnswered(t *testing.T) {
	const delay = 50 * time.Millisecond
	got := Probe(t.Context(), Request{Kind: KindThroughput, Address: serveSlowly(t, delay, 0), Timeout: patient})
	NewWithT(t).Expect(got).To(And(HaveField("Outcome", OK), HaveField("Identity", "backend-0")))
	// Twice the server's pace leaves room for a first answer that is read late.
	NewWithT(t).Expect(got.BytesPerSecond).To(And(BeNumerically(">", 0), BeNumerically("<", 2*blockBytes/delay.Seconds())))
}

func TestHTTPAConnectionThatEndsEarlyGivesNoFigure(t *testing.T) {
	for _, kind := range []Kind{KindLatency, KindThroughput} {
		got := Probe(t.Context(), Request{Kind: kind, Count: 5, Address: serveSlowly(t, 0, 3), Timeout: patient})
		NewWithT(t).Expect(got.Outcome).To(BeElementOf(Reset, Truncated), kind)
		NewWithT(t).Expect(got.Detail).To(ContainSubstring("on one connection"))
	}
}
