package suites

import (
	"slices"
	"strings"
	"testing"

	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func TestSpecsAreDistinctAndFollowTheirPrerequisites(t *testing.T) {
	earlier, names := map[Key]*Spec{}, map[string]bool{}
	for _, spec := range All() {
		if earlier[spec.Key] != nil || names[spec.Name()] {
			t.Errorf("%s has the key or the name of another", spec.Name())
		}
		for _, prerequisite := range spec.After {
			if before := earlier[prerequisite.Key]; before == nil || before.Profile > spec.Profile || (before.Serial && !spec.Serial) {
				t.Errorf("%s cannot require %+v", spec.Name(), prerequisite.Key)
			}
		}
		if mentions := strings.Contains(strings.ToLower(spec.Name()), "windows"); mentions != slices.Contains(spec.Labels(), "windows") {
			t.Errorf("FOCUS=windows and the label windows disagree about %s", spec.Name())
		}
		earlier[spec.Key], names[spec.Name()] = spec, true
	}
}

func TestAFocusBringsItsPrerequisitesAndNothingElse(t *testing.T) {
	specs, err := All().Select(Filter{Focus: `POD-TO-POD\] udp from linux to windows$`})
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range specs[:len(specs)-1] {
		if !slices.Contains([]result.Stage{result.StageNodes, result.StageSandbox, result.StageImage}, spec.Stage) {
			t.Errorf("%s was selected", spec.Name())
		}
	}
	if len(specs) != 12 {
		t.Errorf("got %d specs", len(specs))
	}
}

func TestBadFiltersAreRefused(t *testing.T) {
	for want, filter := range map[string]Filter{
		"focus":          {Focus: "("},
		"skip":           {Skip: "*"},
		"label filter":   {Labels: "a &&"},
		"no profile":     {Profile: "full"},
		"select no spec": {Focus: "hybrid"},
	} {
		if _, err := All().Select(filter); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v", filter, err)
		}
	}
}
