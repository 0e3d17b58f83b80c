package agent

import (
	"net"
	"syscall"
	"testing"
	"time"
	"unsafe"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"
)

// Linux drops a SYN while a listener's queue is full, and the client sends it again a second later.
func TestAHandshakeThatNeededASecondSYNFails(t *testing.T) {
	for singleSYN, want := range map[bool]Outcome{true: Timeout, false: OK} {
		g := NewWithT(t)
		listener, err := listenTCP(t.Context(), "127.0.0.1:0")
		g.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(func() { _ = listener.Close() })
		raw, _ := listener.(lastingListener).Listener.(*net.TCPListener).SyscallConn()
		g.Expect(onSocket(raw, func(socket uintptr) error { return syscall.Listen(int(socket), 0) })).To(Succeed())
		request := Request{Kind: KindConnect, Address: listener.Addr().String(), SingleSYN: singleSYN, Timeout: patient}
		g.Expect(Probe(t.Context(), request).Outcome).To(Equal(OK), "this one fills the queue")

		// The room is made only once the kernel has counted the dropped SYN.
		go func() {
			for drops := droppedSYNs(raw); drops == 0 && t.Context().Err() == nil; drops = droppedSYNs(raw) {
				time.Sleep(10 * time.Millisecond)
			}
			_ = onSocket(raw, func(socket uintptr) error { return syscall.Listen(int(socket), 8) })
		}()
		got := Probe(t.Context(), request)
		g.Expect(got.Outcome).To(Equal(want))
		if singleSYN {
			g.Expect(got.Detail).To(ContainSubstring("succeeded only after"))
		}
	}
}

// droppedSYNs reads SK_MEMINFO_DROPS, the ninth counter of SO_MEMINFO.
func droppedSYNs(listener syscall.RawConn) uint32 {
	var counters [9]uint32
	size := uint32(unsafe.Sizeof(counters))
	_ = listener.Control(func(socket uintptr) {
		_, _, _ = unix.Syscall6(unix.SYS_GETSOCKOPT, socket, unix.SOL_SOCKET, unix.SO_MEMINFO, uintptr(unsafe.Pointer(&counters)), uintptr(unsafe.Pointer(&size)), 0)
	})
	return counters[8]
}
