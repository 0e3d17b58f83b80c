//go:build !windows && (!linux || 386)

package agent

// These systems are never nodes. As the outside host they see a reset, but not a SYN that had to be repeated.

func forbidSecondSYN(uintptr) error { return nil }

func checkSingleSYN(uintptr) error { return nil }
