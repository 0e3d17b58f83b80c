package suites

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"text/template"

	. "github.com/onsi/gomega"

	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

var update = flag.Bool("update", false, "rewrite docs/specs.md")

const specsPage = "../docs/specs.md"

// provenOnWindows names the specs that have passed on real Windows nodes. Add to it from the report of such a run.
var provenOnWindows []string

// beyondStandIns are the specs that the lab's stand-ins skip, so that they have not run at all with a Windows node.
func beyondStandIns(spec *Spec) bool {
	return spec.Check == result.CheckDualStack || slices.Contains(needsOf(spec), LacksRealWindows)
}

type pageRow struct{ Name, Needs, Status string }

type pageSection struct {
	Profile Profile
	Stage   result.Stage
	Rows    []pageRow
}

// needsOf takes in the needs of prerequisites, since a spec is skipped with them.
func needsOf(spec *Spec) []string {
	var names []string
	for _, need := range spec.Needs {
		names = append(names, need.Name)
	}
	for _, prerequisite := range All().Prerequisites(spec) {
		names = append(names, slices.DeleteFunc(needsOf(prerequisite), func(name string) bool { return !SkipsDependents(name) })...)
	}
	// These two are found out only as the specs run.
	switch spec.Stage {
	case result.StageLoadBalancer:
		names = append(names, LacksLoadBalancer)
	case result.StageIIS:
		names = append(names, LacksIIS)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func rowOf(spec *Spec) pageRow {
	row := pageRow{Name: spec.Name()}
	if needs := needsOf(spec); len(needs) > 0 {
		row.Needs = "`" + strings.Join(needs, "`, `") + "`"
	}
	switch {
	case !spec.InvolvesWindows():
	case slices.Contains(provenOnWindows, spec.Name()):
		row.Status = "yes"
	case beyondStandIns(spec):
		row.Status = "**never, nor on stand-ins**"
	default:
		row.Status = "never"
	}
	return row
}

func TestSpecsPageIsCurrent(t *testing.T) {
	g := NewWithT(t)
	var sections []*pageSection
	for _, spec := range All() {
		i := slices.IndexFunc(sections, func(s *pageSection) bool { return s.Profile == spec.Profile && s.Stage == spec.Stage })
		if i < 0 {
			i, sections = len(sections), append(sections, &pageSection{Profile: spec.Profile, Stage: spec.Stage})
		}
		sections[i].Rows = append(sections[i].Rows, rowOf(spec))
	}
	slices.SortStableFunc(sections, func(a, b *pageSection) int { return int(a.Profile - b.Profile) })
	var page strings.Builder
	err := template.Must(template.ParseFiles("testdata/specs.md.tmpl")).Execute(&page, struct {
		Sections []*pageSection
		Features []Feature
	}{sections, KnownFeatures})
	if err == nil && *update {
		err = os.WriteFile(specsPage, []byte(page.String()), 0o644)
	}
	g.Expect(err).NotTo(HaveOccurred())
	saved, err := os.ReadFile(specsPage)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(page.String()).To(BeComparableTo(strings.ReplaceAll(string(saved), "\r\n", "\n")),
		"%s is out of date: run `go test ./suites -run TestSpecsPage -update`", specsPage)
	for _, name := range Requirable {
		g.Expect(page.String()).To(ContainSubstring("\n| `"+name+"` | "), "testdata/specs.md.tmpl does not say what the need %s is", name)
	}
	for _, spec := range All() {
		if needs := needsOf(spec); slices.ContainsFunc(needs, func(name string) bool { return !slices.Contains(Requirable, name) }) {
			t.Errorf("%s needs %q, not all of which can be required", spec.Name(), needs)
		}
	}
}
