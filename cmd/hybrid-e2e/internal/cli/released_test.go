package cli

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hybrid-e2e/hybrid-e2e/suites"
)

var update = flag.Bool("update", false, "add new names to testdata/released.txt")

func commandsAndFlags(cmd *cobra.Command) []string {
	names := []string{cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { names = append(names, cmd.CommandPath()+" --"+f.Name) })
	for _, child := range cmd.Commands() {
		names = append(names, commandsAndFlags(child)...)
	}
	return names
}

// Scripts and dashboards hold these names, so the file only ever grows.
func TestNoReleasedCommandFlagOrSpecNameIsLost(t *testing.T) {
	g := NewWithT(t)
	const path = "testdata/released.txt"
	saved, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	released := strings.FieldsFunc(string(saved), func(r rune) bool { return r == '\n' || r == '\r' })
	current := commandsAndFlags(newRootCommand())
	for _, spec := range suites.All() {
		current = append(current, spec.Name())
	}
	for _, name := range released {
		g.Expect(current).To(ContainElement(name), "it was released, and must keep working")
	}
	added := slices.DeleteFunc(current, func(name string) bool { return slices.Contains(released, name) })
	if *update {
		err = os.WriteFile(path, []byte(strings.Join(slices.Sorted(slices.Values(slices.Concat(released, added))), "\n")+"\n"), 0o644)
	} else if len(added) > 0 {
		t.Errorf("%q are new: record them with `go test ./cmd/hybrid-e2e/internal/cli -run Released -update`", added)
	}
	g.Expect(err).NotTo(HaveOccurred())
}
