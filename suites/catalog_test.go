package suites

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestSpecsAreDistinctAndFollowTheirPrerequisites(t *testing.T) {
	earlier, names := map[Key]*Spec{}, map[string]bool{}
	for _, spec := range All() {
		NewWithT(t).Expect(earlier).NotTo(HaveKey(spec.Key), spec.Name())
		NewWithT(t).Expect(names).NotTo(HaveKey(spec.Name()))
		for _, prerequisite := range spec.After {
			before := earlier[prerequisite.Key]
			canRequire := before != nil && before.Profile <= spec.Profile && (!before.Serial || spec.Serial)
			NewWithT(t).Expect(canRequire).To(BeTrue(), "%s cannot require %+v", spec.Name(), prerequisite.Key)
		}
		focused := strings.Contains(strings.ToLower(spec.Name()), "windows")
		NewWithT(t).Expect(slices.Contains(spec.Labels(), "windows")).To(Equal(focused), "FOCUS=windows and the label disagree about %s", spec.Name())
		earlier[spec.Key], names[spec.Name()] = spec, true
	}
}

func TestAFocusBringsItsPrerequisitesAndNothingElse(t *testing.T) {
	g := NewWithT(t)
	specs, err := All().Select(Filter{Focus: `POD-TO-POD\] udp from linux to windows$`})
	g.Expect(err).NotTo(HaveOccurred())
	for _, spec := range specs[:len(specs)-1] {
		NewWithT(t).Expect(spec.Stage).To(BeElementOf(result.StageNodes, result.StageSandbox, result.StageImage), spec.Name())
	}
	g.Expect(specs).To(HaveLen(12))
}

func TestBadFiltersAreRefused(t *testing.T) {
	g := NewWithT(t)
	for want, filter := range map[string]Filter{
		"focus":          {Focus: "("},
		"skip":           {Skip: "*"},
		"label filter":   {Labels: "a &&"},
		"no profile":     {Profile: "full"},
		"select no spec": {Focus: "hybrid"},
	} {
		_, err := All().Select(filter)
		g.Expect(err).To(HaveOccurred(), "%+v", filter)
		g.Expect(err.Error()).To(ContainSubstring(want), "%+v", filter)
	}
}
