package agent

import (
	"syscall"
	"unsafe"
)

// From mstcpip.h. Windows has had "no retransmissions" since version 1709, which is older than Server 2019.
const (
	sioTCPInitialRTO     = syscall.IOC_IN | syscall.IOC_VENDOR | 17
	unspecifiedRTT       = 0xffff
	noSYNRetransmissions = 0xfe
)

// forbidSecondSYN is needed for resets too: Windows repeats a SYN even after one.
func forbidSecondSYN(socket uintptr) error {
	parameters := struct {
		rtt                   uint16
		maxSYNRetransmissions uint8
	}{unspecifiedRTT, noSYNRetransmissions}
	var returned uint32
	err := syscall.WSAIoctl(syscall.Handle(socket), sioTCPInitialRTO,
		(*byte)(unsafe.Pointer(&parameters)), uint32(unsafe.Sizeof(parameters)), nil, 0, &returned, nil, 0)
	if err != nil {
		return fail(CouldNotProbe, "switching off repeated SYNs: %v", err)
	}
	return nil
}

func checkSingleSYN(uintptr) error { return nil }
