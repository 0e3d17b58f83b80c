package agent

import (
	"context"
	"net"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestAMonitorTravelsAsOneWord(t *testing.T) {
	want := Monitor{Targets: []MonitorTarget{{"[::1]:80", "backend"}}, Interval: time.Second, Timeout: time.Second}
	got, err := ParseMonitor(want.Argument())
	NewWithT(t).Expect(got, err).To(Equal(want))
	NewWithT(t).Expect(want.Argument()).NotTo(MatchRegexp(`["' $\n]`))
	_, err = ParseMonitor(Monitor{}.Argument())
	NewWithT(t).Expect(err).To(HaveOccurred(), "a monitor with no interval was accepted")
}

func TestAHeldConnectionThatFallsSilentIsStalledAndNotCut(t *testing.T) {
	g := NewWithT(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	ctx, cancel := context.WithTimeout(t.Context(), patient)
	defer cancel()
	changes := make(chan Change, 8)
	go Monitor{Timeout: time.Second}.holdOne(ctx, MonitorTarget{Address: listener.Addr().String()}, func(change Change) { changes <- change })
	conn, err := listener.Accept()
	g.Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	trickle := func() { _, _ = conn.Write([]byte(".")) }
	for _, step := range []struct {
		do          func()
		up, stalled bool
	}{{trickle, true, false}, {func() {}, false, true}, {trickle, true, false}, {func() { conn.Close() }, false, false}} {
		step.do()
		select {
		case change := <-changes:
			NewWithT(t).Expect(change).To(And(HaveField("Held", true), HaveField("Up", step.up), HaveField("Stalled", step.stalled)))
		case <-ctx.Done():
			t.Fatal("nothing was logged")
		}
	}
}
