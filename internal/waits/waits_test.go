package waits

import (
	"testing"
	"time"
)

func TestTheLabWaitsLongerAsItGetsCrowded(t *testing.T) {
	for _, c := range []struct {
		nodes int
		churn bool
		want  time.Duration
	}{{0, false, 20 * second}, {4, false, 20 * second}, {4, true, 40 * second}, {24, false, 2 * minute}} {
		got, err := ForLab(c.nodes, c.churn, map[string]time.Duration{"service": second})
		if err != nil || got.Start != c.want || got.Service != second || got.Pause != 200*time.Millisecond {
			t.Errorf("%+v gives %+v, %v", c, got, err)
		}
	}
}
