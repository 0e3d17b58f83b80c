package diagnose

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestCatalogueIsConsistent(t *testing.T) {
	g := NewWithT(t)
	k := catalogue()
	g.Expect(k.causeByID).To(HaveLen(len(k.objectCauses)+len(k.trafficCauses)), "two causes have the same id")
	for _, c := range slices.Concat(k.objectCauses, k.trafficCauses) {
		g.Expect(c.Cause).NotTo(BeEmpty(), c.ID)
		g.Expect(c.Fix).NotTo(BeEmpty(), c.ID)
	}
	offered := map[string]bool{}
	for i, p := range k.patterns {
		g.Expect(k.patternOrder(p.ID)).To(Equal(i))
		g.Expect(p.When).NotTo(BeEmpty())
		g.Expect(strings.Count(p.Statement, "%")).To(BeNumerically("<=", 1))
		g.Expect(len(p.Candidates) == 0 && p.Fix == "" && k.cause(p.ID).Fix == "").To(BeFalse(), "pattern %s needs candidates or a fix", p.ID)
		for _, id := range p.ExplainedBy {
			g.Expect(k.cause(id).Sign).NotTo(BeEmpty(), "pattern %s is explained by %s, which no rule reports", p.ID, id)
		}
		for _, id := range p.Candidates {
			offered[id] = true
			g.Expect(k.cause(id).TellApart).NotTo(BeEmpty(), "candidate %s of %s does not say what tells it apart", id, p.ID)
		}
	}
	for _, c := range k.trafficCauses {
		g.Expect(offered[c.ID]).To(BeTrue(), "%s is the candidate of no pattern", c.ID)
	}
	for _, id := range corePatterns {
		g.Expect(k.patternOrder(id)).To(BeNumerically(">=", 0), "pattern %s is not in the catalogue", id)
	}
}
