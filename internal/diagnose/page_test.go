package diagnose

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"text/template"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/hns"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose/textrules"
)

var update = flag.Bool("update", false, "write docs/findings.md")

const findingsPage = "../../docs/findings.md"

func TestFindingsPageIsCurrent(t *testing.T) {
	g := NewWithT(t)
	markdown := strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "*", `\*`, "$", `\$`, "\n", "<br>")
	code := func(texts []string, separator string) string {
		spans := make([]string, len(texts))
		for i, text := range texts {
			if spans[i] = "`" + strings.ReplaceAll(text, "|", `\|`) + "`"; strings.Contains(text, "`") {
				spans[i] = "`" + spans[i] + "`"
			}
		}
		return strings.Join(spans, separator)
	}
	page, err := template.New("findings.md.tmpl").Funcs(template.FuncMap{
		"cell":     markdown.Replace,
		"ids":      func(ids []string) string { return code(ids, ", ") },
		"patterns": func(match, hints []string) string { return code(slices.Concat(match, hints), "<br>") },
		"id": func(id, link string) string {
			if link == "" {
				return "`" + id + "`"
			}
			return "[`" + id + "`](" + link + ")"
		},
	}).ParseFiles("testdata/findings.md.tmpl")
	g.Expect(err).NotTo(HaveOccurred())
	k := catalogue()
	var text strings.Builder
	err = page.Execute(&text, struct {
		Objects, Candidates []cause
		Texts               []textrules.Rule
		Windows             []hns.Cause
		Patterns            []pattern
	}{
		Objects: k.objectCauses, Texts: textrules.Builtin().Rules(), Windows: hns.Causes(), Patterns: k.patterns,
		Candidates: slices.DeleteFunc(slices.Concat(k.trafficCauses, k.objectCauses), func(c cause) bool { return c.TellApart == "" }),
	})
	if err == nil && *update {
		err = os.WriteFile(findingsPage, []byte(text.String()), 0o644)
	}
	g.Expect(err).NotTo(HaveOccurred())
	written, _ := os.ReadFile(findingsPage)
	g.Expect(strings.ReplaceAll(string(written), "\r\n", "\n")).To(Equal(text.String()), "docs/findings.md is out of date: run go test ./internal/diagnose -run TestFindingsPageIsCurrent -update")
}
