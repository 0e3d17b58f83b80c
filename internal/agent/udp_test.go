package agent

import (
	"net"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// faultyConn sends each reply as often as copies says.
type faultyConn struct {
	net.PacketConn
	copies func(n int) int
	sent   int
}

func (c *faultyConn) WriteTo(data []byte, to net.Addr) (int, error) {
	c.sent++
	for range c.copies(c.sent) {
		_, _ = c.PacketConn.WriteTo(data, to)
	}
	return len(data), nil
}

func serveUDP(t *testing.T, copies func(int) int) string {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = conn.Close() })
	go Backend{Identity: "backend-0"}.ServeUDP(&faultyConn{PacketConn: conn, copies: copies})
	return conn.LocalAddr().String()
}

func TestUDPIdentityAndSize(t *testing.T) {
	g := NewWithT(t)
	address := serveUDP(t, func(int) int { return 1 })
	for size, want := range map[int]Outcome{0: OK, 1400: OK, 70000: TooBig} {
		got := Probe(t.Context(), Request{Kind: KindUDP, Address: address, Size: size, Timeout: patient})
		g.Expect(got.Outcome).To(Equal(want))
		g.Expect(want == OK && got.Identity != "backend-0").To(BeFalse(), "size %d: got %+v, want %s", size, got, want)
	}
}

func TestUDPDuplicatesDoNotHideLoss(t *testing.T) {
	address := serveUDP(t, func(n int) int { return 2 * min(n%5, 1) })
	got := Probe(t.Context(), Request{Kind: KindLoss, Address: address, Count: 50, Timeout: time.Second})
	NewWithT(t).Expect(got.Received).To(Equal(40))
}

func TestUDPAStalledBackendIsNotLoss(t *testing.T) {
	address := serveUDP(t, func(n int) int {
		if n == 5 {
			time.Sleep(500 * time.Millisecond)
		}
		return 1
	})
	got := Probe(t.Context(), Request{Kind: KindLoss, Address: address, Count: 20, Timeout: 10 * time.Millisecond})
	NewWithT(t).Expect(got.Received).To(Equal(20))
}

func TestUDPSilentDNSServerIsADNSFailure(t *testing.T) {
	address := serveUDP(t, func(int) int { return 0 })
	got := Probe(t.Context(), Request{Kind: KindResolve, Address: address, Host: "a.test.", Timeout: 50 * time.Millisecond})
	NewWithT(t).Expect(got.Outcome).To(Equal(DNSFailure))
}
