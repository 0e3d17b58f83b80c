//go:build lab

package lab_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/test/lab/labtest"
)

// beyondTheLab are the extended specs that the lab skips, and that no fault can therefore fail.
var beyondTheLab = specPatterns{
	"path dual-stack .*windows.*",
	"workloads .*",
}

// impatience shortens the waits that a run spends on specs that are meant to fail.
var impatience = []string{"--wait", "service=6s", "--wait", "pod-path=5s", "--wait", "start=10s", "--wait", "retry=5s"}

// ofProfile keeps the faults that need that profile. Those that the core profile shows name none.
func ofProfile(profile string, faults []fault) []fault {
	return slices.DeleteFunc(faults, func(f fault) bool { return f.Profile != profile })
}

func loadExtendedSpecs(t testing.TB) listedSpecs {
	all := listedSpecs{}
	for _, spec := range listedAsJSON[struct{ Specs []listedSpec }](t, "list", "specs", "--profile", "extended").Specs {
		all[spec.Name] = spec
	}
	return all
}

func TestFaultsCoverEveryExtendedSpec(t *testing.T) {
	specs, proven := loadExtendedSpecs(t), map[string]bool{}
	for _, f := range ofProfile("extended", loadFaults(t)) {
		for _, spec := range specs.provenBy(f) {
			proven[spec.Name] = true
		}
	}
	for name, spec := range specs {
		if slices.Contains(spec.Labels, "extended") {
			NewWithT(t).Expect(proven[name]).NotTo(Equal(beyondTheLab.match(spec.key())),
				"%s must either be failed by a fault that spares its prerequisites, or be beyond the lab", name)
		}
	}
}

func TestFaultsOfTheExtendedProfile(t *testing.T) {
	specs, selected := loadExtendedSpecs(t), ofProfile("extended", selectFaults(t, loadFaults(t)))
	for _, f := range selected {
		t.Run(f.Name, func(t *testing.T) {
			lab := injectUntilTheEnd(t, f.Name)
			var names []string
			for name, spec := range specs {
				if f.Fails.match(spec.key()) || spec.key() == f.Sibling {
					names = append(names, "^"+regexp.QuoteMeta(name)+"$")
				}
			}
			run := lab.Run(t, slices.Concat([]string{"--profile", "extended", "--focus", strings.Join(names, "|")}, impatience, f.Flags)...)
			keepReports(t, f, run)
			t.Logf("the verdict took %.0f s", run.Report.Run.Seconds)
			NewWithT(t).Expect(slices.ContainsFunc(run.Report.Specs, func(spec result.Spec) bool { return specs[spec.Name].key() == f.Sibling })).To(BeTrue(), "the sibling %q is not a spec", f.Sibling)
			checkFailedSpecs(t, f, specs, run)
			NewWithT(t).Expect(run.Report.Findings).NotTo(BeEmpty())
			NewWithT(t).Expect(run.Report.Findings[0].ID).To(Equal(f.Findings[0]), "of %v", findingIDs(run.Report.Findings))
			if f.Nodes != nil {
				NewWithT(t).Expect(run.Report.Findings[0].Nodes).To(Equal(f.Nodes))
			}
			if t.Failed() {
				t.Log(run.Output)
			}
		})
	}
}

// It comes after the faults, and so also shows that they were healed.
func TestFaultsHealedTheExtendedProfilePasses(t *testing.T) {
	g := NewWithT(t)
	onlyInASweep(t)
	specs, run := loadExtendedSpecs(t), labtest.Shared(t).Run(t, "--profile", "extended")
	t.Logf("the extended profile took %.0f s", run.Report.Run.Seconds)
	for _, spec := range run.Report.Specs {
		key := specs[spec.Name].key()
		want := result.Passed
		// TestFaultsOfASmallRangeLetAddressReusePass has the address reuse specs pass.
		if beyondTheLab.match(key) || spec.Check == result.CheckAddressReuse {
			want = result.Skipped
		}
		g.Expect(spec.State).To(Equal(want), "%s: %s", key, spec.Message)
	}
	NewWithT(t).Expect(run.Report.Findings).NotTo(ContainElement(HaveField("Severity", Not(Equal(result.SeverityInfo)))))
}

// The lab's IPAM uses an address again soon enough only if its range is small.
func TestFaultsOfASmallRangeLetAddressReusePass(t *testing.T) {
	onlyIfSelected(t, "reused-address-dead")
	run := injectUntilTheEnd(t, "few-addresses-left").Run(t, "--profile", "extended", "--focus", "at a deleted pod's address")
	NewWithT(t).Expect(run.Report.Specs).To(HaveEach(HaveField("State", result.Passed)), run.String)
}
