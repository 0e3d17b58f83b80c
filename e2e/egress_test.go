package e2e

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnEgressTargetIsAHostAndAPort(t *testing.T) {
	g := NewWithT(t)
	for target, want := range map[string]string{
		"":                         "",
		"Proxy.example.:3128":      "",
		"[2001:db8::1]:443":        "",
		"192.0.2.1:80":             "",
		"proxy.example":            "one port",
		"http://me:secret@example": "no scheme",
		"https://example":          "must be a number",
		"example:65536":            "must be a number",
		":80":                      "neither a name nor an address",
		"a b:80":                   "neither a name nor an address",
		"127.0.0.1:80":             "the pod itself",
		"localhost:80":             "the pod itself",
	} {
		err := checkEgressTarget(target)
		g.Expect(err == nil).To(Equal((want == "")), "%q: got %v, want %q", target, err, want)
		g.Expect(err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret"))).To(BeFalse(), "%q: got %v, want %q", target, err, want)
	}
}
