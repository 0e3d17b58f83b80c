package azure

import (
	"errors"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
)

func TestCheckListsEveryProblemAndChangesNothing(t *testing.T) {
	g := NewWithT(t)
	for name, c := range map[string]struct {
		change func(*fixture)
		want   []string
	}{
		"ready":           {func(*fixture) {}, nil},
		"no subscription": {func(f *fixture) { f.cfg.Azure.Subscription = "" }, []string{"No Azure subscription"}},
		"no credential":   {func(f *fixture) { f.credential.SetError(errors.New("no account")) }, []string{"signing in to Azure failed: no account"}},
		"no right":        {func(f *fixture) { f.failWith("Groups", http.StatusForbidden, "AuthorizationFailed", "") }, []string{"lacks a permission"}},
		"captive portal":  {func(f *fixture) { f.caller = "<html>" }, []string{`"<html>", which is not a public IPv4 address`}},
		"private address": {func(f *fixture) { f.caller = "10.0.0.1" }, []string{"not a public IPv4 address"}},
		"family quota":    {func(f *fixture) { f.usedCores = 3 }, []string{`"standardDSv5Family" in westus2 has 7 of 10 left, and the cluster needs 8`}},
		"both quotas":     {func(f *fixture) { f.cfg.Windows.Workers = 9 }, []string{`"cores" in westus2 has 20 of 20 left, and the cluster needs 22`, "standardDSv5Family"}},
		"unfit sizes": {
			func(f *fixture) {
				f.cfg.Azure.Linux.Size, f.cfg.Azure.Windows.Size = "Standard_D2_v5", "Standard_D2ps_v5"
			},
			[]string{"premium disk", "Arm processor"},
		},
		"many at once": {
			func(f *fixture) {
				settings := &f.cfg.Azure
				settings.ResourceGroup, settings.Linux.Size, settings.Windows.Size = "production", "Standard_D8s_v5", "Standard_X1"
				settings.Linux.Image, settings.Windows.Image = "Canonical:ubuntu-24_04-lts:server:9.9.9", "a:b:c:latest"
			},
			[]string{"is not this cluster's", "closed to this subscription", "Standard_X1 is not offered", "9.9.9 does not exist", "a:b:c:latest does not exist"},
		},
		"expired": {func(f *fixture) { g.Expect(f.book.Record(f.platform().linuxVM().resource())).To(Succeed()) }, []string{"may have expired"}},
	} {
		f := newFixture(t)
		c.change(f)
		got := f.platform().Check(t.Context())
		f.wantInventory(t, untouched)
		if len(got) != len(c.want) {
			t.Errorf("%s: got the problems %+v, want %q", name, got, c.want)
			continue
		}
		for i, problem := range got {
			g.Expect(problem.What).To(ContainSubstring(c.want[i]), name)
			g.Expect(problem.Fix).NotTo(BeEmpty(), name)
		}
	}
}
