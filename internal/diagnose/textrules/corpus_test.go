package textrules

import (
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

type sample struct {
	Source   string
	Text     string
	Findings []string
	Possible bool
}

func samples(t testing.TB) (all []sample) {
	t.Helper()
	g := NewWithT(t)
	paths, _ := filepath.Glob("testdata/*.yaml")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		var some []sample
		g.Expect(yaml.Unmarshal(text, &some)).To(Succeed(), path)
		all = append(all, some...)
	}
	g.Expect(all).NotTo(BeEmpty(), "no samples")
	return all
}

func scan(t testing.TB, set *Set, text string) []result.Finding {
	t.Helper()
	scanner := set.NewScanner()
	NewWithT(t).Expect(scanner.Stream(Origin{Source: "paste"}, strings.NewReader(text))).To(Succeed())
	return scanner.Findings()
}

func ids(findings []result.Finding) (sorted []string) {
	for _, finding := range findings {
		sorted = append(sorted, finding.ID)
	}
	slices.Sort(sorted)
	return sorted
}

func TestEverySampleGetsItsFindings(t *testing.T) {
	g := NewWithT(t)
	for _, sample := range samples(t) {
		findings := scan(t, Builtin(), sample.Text)
		g.Expect(ids(findings)).To(HaveExactElements(sample.Findings), sample.Text)
		for _, finding := range findings {
			g.Expect((sample.Possible || len(sample.Findings) > 1) && finding.Confidence != result.Possible).To(BeFalse(), "%s\n%s is %s, and should be only possible", sample.Text, finding.ID, finding.Confidence)
			want := []result.Evidence{{Source: "paste:1", Text: sample.Text}}
			g.Expect(finding.Evidence).To(HaveExactElements(want), "the evidence is %q, want %q", finding.Evidence, want)
		}
		match := Builtin().Match(sample.Text)
		g.Expect(match.IsError()).To(Equal((len(findings) > 0)), sample.Text)
		g.Expect(!match.Unrecognised && len(match.Rules) != len(findings)).To(BeFalse(), sample.Text)
	}
}

func TestEveryRuleHasASampleAndItsProse(t *testing.T) {
	g := NewWithT(t)
	all := samples(t)
	for _, rule := range Builtin().Rules() {
		g.Expect(slices.ContainsFunc(all, func(s sample) bool { return slices.Contains(s.Findings, rule.ID) })).To(BeTrue(), "%s has no sample", rule.ID)
		NewWithT(t).Expect(rule.Fix).NotTo(BeEmpty(), rule.ID)
		NewWithT(t).Expect(rule.Link).To(HavePrefix("https://"), rule.ID)
		g.Expect(rule.TellApart == "" && (len(rule.Hints) > 0 || rule.Confidence == result.Possible)).To(BeFalse(), "%s can be only possible, and does not say how to tell", rule.ID)
	}
}

func wrapMidWord(text string, width int) string {
	var lines []string
	for piece := range slices.Chunk([]rune(text), width) {
		lines = append(lines, string(piece))
	}
	return strings.Join(lines, "\n")
}

func wrapAtSpaces(text string, width int) string {
	lines := []string{""}
	for word := range strings.FieldsSeq(text) {
		if last := &lines[len(lines)-1]; *last == "" || len([]rune(*last+" "+word)) <= width {
			*last = strings.TrimSpace(*last + " " + word)
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

func TestWrappingChangesNoFinding(t *testing.T) {
	const klog = "E0828 15:41:58.486261    7176 kubelet.go:105] "
	indented := func(text, margin string) string { return strings.ReplaceAll(text, "\n", "\n"+margin) }
	forms := map[string]func(text string, width int) string{
		"mid-word":        wrapMidWord,
		"at spaces":       wrapAtSpaces,
		"in a log":        func(s string, w int) string { return wrapMidWord(klog+" "+s, w) + "\n" + klog + "Starting" },
		"in a list":       func(s string, w int) string { return "Message : " + indented(wrapAtSpaces(s, w), "          ") },
		"padded":          func(s string, w int) string { return strings.ReplaceAll(wrapAtSpaces(s, w), "\n", "    \n") },
		"quoted in reply": func(s string, w int) string { return "> " + indented(wrapMidWord(s, w), "> ") },
		"among prose": func(s string, w int) string {
			return "Hi, I get this:\n```\n" + wrapMidWord(s, w) + "\n```\nAny idea what I am doing wrong here? It worked last week, and I have changed nothing since."
		},
	}
	for name, form := range forms {
		failures := 0
		for _, sample := range samples(t) {
			for width := 40; width <= 200 && failures < 4; width += 1 + width/10 {
				text := form(sample.Text, width)
				NewWithT(t).Expect(ids(scan(t, Builtin(), text))).To(HaveExactElements(sample.Findings), "%s at %d columns:\n%s", name, width, text)
			}
		}
	}
}

func TestDecorationChangesNoFinding(t *testing.T) {
	forms := map[string]func(string) string{
		"colours": func(s string) string {
			return "\x1b[31;1m" + strings.ReplaceAll(s, " ", "\x1b[0m \x1b[91m") + "\x1b[0m"
		},
		"spelt colours": func(s string) string { return "^[[31m" + strings.ReplaceAll(s, " ", "^[[0m ^[[91m") },
		"escaped twice": func(s string) string { return fmt.Sprintf("%q", fmt.Sprintf("%q", s)) },
		"JSON escapes":  strings.NewReplacer(`"`, `\u0022`, "'", `\u0027`).Replace,
		"HTML":          strings.NewReplacer(`"`, "&quot;", "'", "&#39;").Replace,
		"typography":    strings.NewReplacer(`"`, "\u201d", "'", "\u2019", " ", "\u00a0").Replace,
		"upper case":    strings.ToUpper,
	}
	for name, form := range forms {
		for _, sample := range samples(t) {
			NewWithT(t).Expect(ids(scan(t, Builtin(), form(sample.Text)))).To(HaveExactElements(sample.Findings), name)
		}
	}
}

func TestNeighbouringLinesHideNothing(t *testing.T) {
	all, random := samples(t), rand.New(rand.NewSource(1))
	for range 20 {
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for _, header := range []string{"", "E0828 15:41:58.486261 7176 kubelet.go:105]  "} {
			var lines, want []string
			for _, sample := range all[:12] {
				lines, want = append(lines, header+sample.Text), append(want, sample.Findings...)
			}
			// Without a header, the longest line cannot be told from one that was wrapped.
			text := strings.Join(lines, "\n") + "\n" + strings.Repeat("and so on ", 26)
			slices.Sort(want)
			NewWithT(t).Expect(slices.Compact(ids(scan(t, Builtin(), text)))).To(HaveExactElements(slices.Compact(want)), text)
		}
	}
}
