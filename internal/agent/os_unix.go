//go:build !windows

package agent

import (
	"errors"
	"runtime"
	"syscall"
	"time"
)

var errnoOutcomes = map[syscall.Errno]Outcome{
	syscall.ECONNREFUSED: Refused,
	syscall.ETIMEDOUT:    Timeout,
	syscall.ENETUNREACH:  Unreachable, syscall.EHOSTUNREACH: Unreachable, syscall.EHOSTDOWN: Unreachable,
	// A firewall's drop of an outgoing datagram shows as EPERM.
	syscall.EPERM:      Unreachable,
	syscall.ECONNRESET: Reset, syscall.ECONNABORTED: Reset, syscall.EPIPE: Reset,
	syscall.EMSGSIZE: TooBig,
}

func forbidFragments(socket uintptr, ipv6 bool) error {
	if runtime.GOOS != "linux" {
		return errors.New("only Linux and Windows can forbid fragments")
	}
	// Linux's values, which package syscall has on Linux alone.
	const ipMTUDiscover, ipv6MTUDiscover, always = 10, 23, 2
	if ipv6 {
		return syscall.SetsockoptInt(int(socket), syscall.IPPROTO_IPV6, ipv6MTUDiscover, always)
	}
	return syscall.SetsockoptInt(int(socket), syscall.IPPROTO_IP, ipMTUDiscover, always)
}

var processStart = time.Now()

func preciseClock() time.Duration { return time.Since(processStart) }
