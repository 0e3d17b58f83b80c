package probe

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
)

const hello = "{\"hello\":2}\n"

var ping = agent.Request{Kind: agent.KindPing}

// babble writes first, then again for as long as it can.
func babble(first, again string, gap time.Duration) Launcher {
	return func(ctx context.Context, stdin io.Reader, stdout, _ io.Writer) error {
		go func() { _, _ = io.Copy(io.Discard, stdin) }()
		_, err := io.WriteString(stdout, first)
		for err == nil && Sleep(ctx, gap) == nil {
			_, err = io.WriteString(stdout, again)
		}
		<-ctx.Done()
		return nil
	}
}

func TestAMisbehavingAgentIsNeverAnOutcomeOfTheNetwork(t *testing.T) {
	for want, launch := range map[string]Launcher{
		"not its protocol":  babble("Segmentation fault\n", "", time.Hour),
		"speaks protocol 9": babble("{\"hello\":9}\n", "", time.Hour),
		"token too long":    babble(hello, strings.Repeat("x", 4096), 0),
		"silent":            babble("", "", time.Hour),
		"did not answer":    babble(hello, "{}\n", time.Second),
		"unknown outcome":   babble(hello+"{\"id\":1,\"outcome\":\"fine\"}\n", "", time.Hour),
		"no such file": func(_ context.Context, _ io.Reader, _, stderr io.Writer) error {
			_, _ = io.WriteString(stderr, "no such file")
			return errors.New("exit status 127")
		},
	} {
		t.Run(want, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				got := NewStreams(t.Context(), 1).Vantage(launch, nil).Probe(t.Context(), agent.Request{Kind: agent.KindPing, Timeout: time.Second})
				g.Expect(got.Outcome).To(Equal(agent.CouldNotProbe))
				g.Expect(got.Detail).To(ContainSubstring(want))
			})
		})
	}
}

func TestACutStreamIsOpenedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		var launches atomic.Int32
		vantage := NewStreams(t.Context(), 1).Vantage(func(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
			launches.Add(1)
			ctx, cancel := context.WithTimeout(ctx, time.Minute)
			defer cancel()
			return InProcess(ctx, stdin, stdout, stderr)
		}, nil)
		// Heartbeats keep the stream through the first idle spell, and it is cut in the second.
		for _, wantLaunches := range []int32{1, 1, 2} {
			got := vantage.Probe(t.Context(), ping)
			g.Expect(got.Outcome).To(Equal(agent.OK))
			g.Expect(launches.Load()).To(Equal(wantLaunches))
			time.Sleep(41 * time.Second)
		}
	})
}

func TestTheFleetBoundsOpenStreams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		const bound = 3
		limits := NewStreams(t.Context(), bound)
		var mu sync.Mutex
		var streams []context.Context
		launch := func(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
			mu.Lock()
			streams = append(streams, ctx)
			open := 0
			for _, stream := range streams {
				if stream.Err() == nil {
					open++
				}
			}
			mu.Unlock()
			g.Expect(open).To(BeNumerically("<=", bound), "%+v", open)
			return InProcess(ctx, stdin, stdout, stderr)
		}
		var probing sync.WaitGroup
		for range 40 {
			vantage := limits.Vantage(launch, nil)
			for range 3 {
				probing.Go(func() {
					got := vantage.Probe(t.Context(), ping)
					g.Expect(got.Outcome).To(Equal(agent.OK))
				})
			}
		}
		probing.Wait()
	})
}

func TestAWindowsNodeStaysWithinItsBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budgets, started := new(Budgets), time.Now()
		// Each round has streams and pods of its own.
		for range 2 {
			vantage := NewStreams(t.Context(), 1).Vantage(InProcess, budgets.OfWindowsNode("w"))
			var probes sync.WaitGroup
			for range windowsBurst/2 + 5*windowsPerSecond {
				// A kind that the agent does not know is charged like any other, and opens no socket.
				probes.Go(func() { vantage.Probe(t.Context(), agent.Request{Kind: "none"}) })
			}
			probes.Wait()
		}
		NewWithT(t).Expect(time.Since(started).Round(time.Second)).To(BeEquivalentTo(10 * time.Second))
	})
}

func FuzzStreamRead(f *testing.F) {
	f.Add(hello + "{\"id\":1,\"outcome\":\"ok\"}\n{}\n")
	f.Fuzz(func(t *testing.T, output string) {
		g := NewWithT(t)
		waiting := make(chan agent.Response, 1)
		s := &stream{ctx: t.Context(), ready: make(chan struct{}), pending: map[uint64]chan agent.Response{1: waiting}}
		g.Expect(s.read(strings.NewReader(output))).To(HaveOccurred(), "the end of a stream is always an error")
		g.Expect(len(waiting) == 1 && !(<-waiting).Outcome.Known()).To(BeFalse(), "an unknown outcome got through")
	})
}
