package inputlimit

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func list(entry string, n int) string {
	return "[" + strings.Repeat(entry+",", n-1) + entry + "]"
}

func TestCheckJSON(t *testing.T) {
	g := NewWithT(t)
	const pod = `{"metadata":{"name":"a"}}`
	for name, c := range map[string]struct{ document, refusal string }{
		"the largest supported cluster": {`{"nodes":` + list(pod, 5000) + `,"pods":` + list(pod, 150_000) + `,"events":` + list(pod, 150_000) + `}`, ""},
		"the longest list":              {list(pod, MaxObjects), ""},
		"one entry more":                {list(pod, MaxObjects+1), "200000 entries"},
		"many lists of empty entries":   {list(list("{}", 1000), 1000), "nearly empty"},
		"empty entries with spaces":     {list(list("{}"+strings.Repeat(" ", 30), 1000), 300), "nearly empty"},
		"the deepest nesting":           {strings.Repeat("[", MaxDepth), ""},
		"one level more":                {strings.Repeat(`{"a":`, MaxDepth+1), "100 levels"},
		"brackets in a string":          {`["\"` + strings.Repeat("[", 500) + `"]`, ""},
	} {
		err := CheckJSON([]byte(c.document), MaxObjects)
		g.Expect(c.refusal != "").To(Equal(errors.Is(err, ErrExceeded)), "%s: got %v, want %q", name, err, c.refusal)
		g.Expect(fmt.Sprint(err)).To(ContainSubstring(c.refusal), name)
	}
}

func TestCheckYAML(t *testing.T) {
	long := strings.Repeat("x", 300_000)
	nested := "a0: &a0 [x]\n"
	for i := range 80 {
		nested += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, c := range map[string]struct {
		text    string
		refused bool
	}{
		"ordinary aliases":       {"a: &labels {app: web}\nb: *labels\nc: {<<: *labels}", false},
		"a script":               {"run: |\n  ls * &>log 2>&1 \n", false},
		"one long string":        {"a: [&a " + long + strings.Repeat(",*a", 6300) + "]", true},
		"no space after a name":  {"a: [&a\t" + long + strings.Repeat(",*a", 20) + "]", true},
		"nested aliases":         {nested, true},
		"in the second document": {"a: 1\n---\n" + nested, true},
		"an alias of itself":     {"a: &a [*a]", false},
	} {
		NewWithT(t).Expect(errors.Is(CheckYAML([]byte(c.text)), ErrExceeded)).To(Equal(c.refused), name)
	}
}

func FuzzChecks(f *testing.F) {
	f.Add([]byte(`{"a":["\\",{}]}]]`))
	f.Add([]byte("a: &a [*a]\nb: *a"))
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, err := range []error{CheckJSON(text, 10), CheckYAML(text)} {
			NewWithT(t).Expect(err != nil && !errors.Is(err, ErrExceeded)).To(BeFalse(), "an error that is not about a limit: %v", err)
		}
	})
}
