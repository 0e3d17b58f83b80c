package waits

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTheLabWaitsLongerAsItGetsCrowded(t *testing.T) {
	g := NewWithT(t)
	for _, c := range []struct {
		nodes int
		churn bool
		want  time.Duration
	}{{0, false, 20 * second}, {4, false, 20 * second}, {4, true, 40 * second}, {24, false, 2 * minute}} {
		got, err := ForLab(c.nodes, c.churn, map[string]time.Duration{"service": second})
		g.Expect(err).NotTo(HaveOccurred(), "%+v", c)
		g.Expect(got.Start).To(Equal(c.want), "%+v", c)
		g.Expect(got.Service).To(Equal(second), "%+v", c)
		g.Expect(got.Pause).To(BeEquivalentTo(200*time.Millisecond), "%+v", c)
	}
}
