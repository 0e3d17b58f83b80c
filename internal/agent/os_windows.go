package agent

import (
	"syscall"
	"time"
	"unsafe"
)

// Package syscall invents its E constants on Windows, so these are Winsock's and Win32's numbers.
// Those left out, such as 10048, 10055 and 10013, are local trouble.
var errnoOutcomes = map[syscall.Errno]Outcome{
	10061: Refused, 1225: Refused,
	10060: Timeout, 121: Timeout,
	10051: Unreachable, 10065: Unreachable, 1231: Unreachable, 1232: Unreachable,
	10054: Reset, 10053: Reset, 64: Reset,
	10040: TooBig,
	11001: DNSFailure, 11002: DNSFailure, 11004: DNSFailure,
}

func forbidFragments(socket uintptr, ipv6 bool) error {
	const dontFragment = 14
	level := syscall.IPPROTO_IP
	if ipv6 {
		level = syscall.IPPROTO_IPV6
	}
	return syscall.SetsockoptInt(syscall.Handle(socket), level, dontFragment, 1)
}

var (
	kernel32             = syscall.NewLazyDLL("kernel32.dll")
	performanceCounter   = kernel32.NewProc("QueryPerformanceCounter")
	performanceFrequency = kernel32.NewProc("QueryPerformanceFrequency")
)

// preciseClock does not use Go's clock, which on Windows ticks only every 0.5 to 16 ms. Neither call can fail.
func preciseClock() time.Duration {
	var ticks, perSecond int64
	_, _, _ = performanceCounter.Call(uintptr(unsafe.Pointer(&ticks)))
	_, _, _ = performanceFrequency.Call(uintptr(unsafe.Pointer(&perSecond)))
	return time.Duration(float64(ticks) / float64(perSecond) * float64(time.Second))
}
