package textrules

import (
	"testing"

	. "github.com/onsi/gomega"
)

const ownRules = `
version: 1
rules:
  - id: acme-no-sprocket
    match: ['widget * has no sprocket', 'acme ... <0x20>']
    cause: The widget is unfinished.
  - id: source-vip-missing
    severity: warning
    match: [no source vip]
    cause: Ours.
errors: ['acme broke:']
ignore: [strict affinity should not be false]
`

func TestOwnRulesComeFirst(t *testing.T) {
	g := NewWithT(t)
	set, err := Builtin().With([]byte(ownRules))
	g.Expect(err).NotTo(HaveOccurred())
	for text, want := range map[string][]string{
		"failed (add): no match for platform in manifest: widget 7 has no sprocket": {"acme-no-sprocket"},
		"widget number 7 has no sprocket":                                           nil,
		`acme: {"ErrorCode":2147942432}`:                                            {"acme-no-sprocket"},
		"acme broke: badly":                                                         {Unrecognised},
		"acme broke: Unsupported CNI: canal":                                        {"rke2-cni-mismatch"},
		"source-vip flag not set":                                                   nil,
		"no source VIP":                                                             {"source-vip-missing"},
		strictAffinity:                                                              nil,
	} {
		g.Expect(ids(scan(t, set, text))).To(HaveExactElements(want), text)
	}
	rule, _ := Builtin().Rule("source-vip-missing")
	g.Expect(rule.Cause).NotTo(Equal("Ours."), "the built-in rules were changed")
}

func TestBadRulesAreRefused(t *testing.T) {
	g := NewWithT(t)
	const good = "{id: a, cause: c, match: [a long phrase]"
	for text, want := range map[string]string{
		"":                                      "no rules",
		"version: 2\nthings: []":                "version 2",
		"rules:\n- id: a\n  pattern: x":         "line 3: unknown key pattern",
		"rules:\n- id: a\n  match: x":           "match and hints are lists",
		"rules: [{id: A b}]":                    "lower-case",
		"rules: [{id: a, cause: c}]":            "needs a pattern",
		"rules: [{id: a, match: [abcdefg]}]":    "needs a cause",
		"rules: [" + good + ", severity: x}]":   `severity "x"`,
		"rules: [" + good + "}, " + good + "}]": "same id",
		"errors: [a ... b]":                     "at least 6",
		"errors: [failed.*badly]":               "not a regular expression",
		"errors: [<0x100000000>]":               "32-bit",
		"errors: [abcdefg]\n---\nerrors: [x]":   "more than one",
	} {
		_, err := Builtin().With([]byte(text))
		g.Expect(err).To(HaveOccurred(), text)
		g.Expect(err.Error()).To(ContainSubstring(want), text)
	}
}

func FuzzRules(f *testing.F) {
	f.Add(ownRules, "widget 7 has no sprocket")
	f.Fuzz(func(t *testing.T, rules, text string) {
		g := NewWithT(t)
		if set, err := (&Set{}).With([]byte(rules)); err == nil {
			for _, finding := range scan(t, set, text) {
				g.Expect(finding.Count).To(BeNumerically(">=", 1))
				g.Expect(finding.Cause).NotTo(BeEmpty())
			}
		}
	})
}
