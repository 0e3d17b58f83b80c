package probe

import (
	"runtime"
	"sync"

	"golang.org/x/time/rate"
)

// Windows has 16,384 ephemeral ports and holds each for minutes. Running out can last until a restart.
const (
	windowsBurst     = 2000
	windowsPerSecond = 50
)

// Budgets holds the allowance of new connections of each Windows machine. All rounds of a run share one, since
// new pods do not give a node its ports back. The zero value is ready to use.
type Budgets struct {
	mu     sync.Mutex
	byNode map[string]*rate.Limiter
}

// OfWindowsNode returns the allowance that all vantage points on that node share.
func (b *Budgets) OfWindowsNode(name string) *rate.Limiter {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byNode == nil {
		b.byNode = map[string]*rate.Limiter{}
	}
	if b.byNode[name] == nil {
		b.byNode[name] = rate.NewLimiter(windowsPerSecond, windowsBurst)
	}
	return b.byNode[name]
}

// Local returns the allowance of this machine, or nil unless it runs Windows.
func (b *Budgets) Local() *rate.Limiter {
	if runtime.GOOS == "windows" {
		return b.OfWindowsNode("")
	}
	return nil
}
