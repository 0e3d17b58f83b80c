package azure

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestOnlyExpiredClustersAreRemoved(t *testing.T) {
	g := NewWithT(t)
	f := newFixture(t)
	g.Expect(f.create(t.Context())).To(Succeed())
	const past, future = "2026-01-01T00:00:00Z", "2027-01-01T00:00:00Z"
	for name, tags := range map[string]map[string]*string{
		"a-locked":   {idTag: new("1"), expiresTag: new(past)},
		"b-current":  {idTag: new("2"), expiresTag: new(future)},
		"c-not-ours": {expiresTag: new(past)},
		"kept":       {idTag: new("3"), expiresTag: new("never")},
		"z-old":      {idTag: new("4"), expiresTag: new(past), ownerTag: new("\x1b[2J")},
	} {
		f.groups[name] = tags
	}
	f.clock = f.clock.Add(8*time.Hour + time.Second)
	before := f.inventory()

	var listed strings.Builder
	g.Expect(f.platform().removeExpired(t.Context(), subscription, Cleanup{DryRun: true, Progress: &listed})).To(Succeed())
	f.wantInventory(t, before)
	for _, want := range []string{"The resource group demo of ci expired at 2026-01-01T08:00:00Z", `z-old of \x1b[2J`, "Keeping the resource group kept"} {
		g.Expect(listed.String()).To(ContainSubstring(want), "the dry run printed\n%s\nwithout %q", &listed, want)
	}

	unasked := Cleanup{Recorded: map[string]string{"4": t.TempDir()}, Progress: &listed}
	g.Expect(f.platform().removeExpired(t.Context(), subscription, unasked)).To(MatchError(ContainSubstring("--yes")))
	f.wantInventory(t, slices.DeleteFunc(before, func(name string) bool { return name == "z-old" }))

	confirmed := Cleanup{Confirm: func() bool { return true }, Progress: &listed}
	f.failWith("BeginDelete /resourcegroups/a-locked", http.StatusConflict, "ScopeLocked", "")
	g.Expect(f.platform().removeExpired(t.Context(), subscription, confirmed)).To(MatchError(And(ContainSubstring("a-locked"), ContainSubstring("is locked"))))
	f.wantInventory(t, append([]string{"a-locked", "b-current", "c-not-ours", "kept"}, untouched...))
}
