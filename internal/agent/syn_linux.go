//go:build !386

package agent

import (
	"syscall"
	"unsafe"
)

// Linux repeats a SYN at least once, whatever TCP_SYNCNT says, so checkSingleSYN reads the count instead.
func forbidSecondSYN(uintptr) error { return nil }

// checkSingleSYN is for a socket that has sent no data yet, so that all it can have sent again is its SYN.
func checkSingleSYN(socket uintptr) error {
	var info syscall.TCPInfo
	size := uint32(syscall.SizeofTCPInfo)
	_, _, errno := syscall.Syscall6(syscall.SYS_GETSOCKOPT, socket, syscall.IPPROTO_TCP, syscall.TCP_INFO,
		uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size)), 0)
	switch {
	case errno != 0:
		return fail(CouldNotProbe, "reading the socket's count of repeated SYNs: %v", errno)
	case info.Total_retrans > 0:
		return fail(Timeout, "the handshake succeeded only after %d SYNs", info.Total_retrans+1)
	default:
		return nil
	}
}
