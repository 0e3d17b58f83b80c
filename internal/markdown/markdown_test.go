package markdown

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTextStaysText(t *testing.T) {
	g := NewWithT(t)
	var document Document
	document.Heading(2, "<b>[a](http://b)")
	document.Paragraph("- *x*\n# y\x1b")
	document.Paragraph("1. z")
	document.Paragraph("")
	document.Table([]string{"h"}, [][]string{{"a|b\n`c`"}})
	document.Table([]string{"no rows"}, nil)
	document.Code("a\n````\n<i>")
	var got strings.Builder
	g.Expect(document.Write(&got)).To(Succeed())
	want := []string{
		`## &lt;b&gt;\[a\](http\://b)`,
		`\- \*x\* \# y\\x1b`,
		`1\. z`,
		"| h |\n|---|\n| a\\|b \\`c\\` |",
		"``````text\na\n````\n<i>\n``````",
		"",
	}
	g.Expect(strings.Split(got.String(), "\n\n")).To(BeComparableTo(want))
}
