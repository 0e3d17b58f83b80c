//go:build browser

package reports

import (
	_ "embed"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/guard"
	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

//go:embed testdata/poor-contrast.js
var poorContrast string

func TestHTMLInABrowser(t *testing.T) {
	b := startBrowser(t)
	report := sample.Cut(2, sample.Hostile)
	report.Findings[0].Candidates[0].Link = "javascript:alert(1)"
	small, large := writeTo(t, t.TempDir(), report).html, writeTo(t, t.TempDir(), sample.Cut(50, "i/o timeout")).html
	want := func(t *testing.T, expression, want string) {
		t.Helper()
		NewWithT(t).Expect(b.eval(t, expression)).To(Equal(want), expression)
	}

	t.Run("the verdict and the finding come first, and a log stays text", func(t *testing.T) {
		b.open(t, small, "light", 1280)
		wantInOrder(t, b.eval(t, "document.querySelector('main').innerText"),
			"FAIL", result.StandInNotice, "node-isolated", "New-NetFirewallRule", guard.Text(sample.Hostile), "Stages", "Paths", "Timeline", "Unhealthy")
		want(t, `document.querySelectorAll('img, a[href^="javascript"]').length`, "0")
	})
	t.Run("a fix is copied as it stands", func(t *testing.T) {
		b.call(t, "Emulation.setFocusEmulationEnabled", `{"enabled": true}`)
		b.call(t, "Browser.grantPermissions", `{"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}`)
		b.click(t, ".finding .copy")
		want(t, "navigator.clipboard.readText()", report.Findings[0].Fix)
	})
	t.Run("a cell shows its probe and how to repeat it", func(t *testing.T) {
		b.click(t, ".heat button.failed")
		wantInOrder(t, b.eval(t, "document.querySelector('dialog[open]').innerText"),
			"linux-1 → windows-1: timeout", "3 attempts", guard.Text(sample.Hostile), "kubectl exec client-linux-1")
		want(t, "document.images.length", "0")
		b.screenshot(t, "cell")
		b.click(t, "dialog .close")
		want(t, "document.querySelector('dialog').open", "false")
	})
	t.Run("it reads in light and dark, without colour, and on a phone", func(t *testing.T) {
		backgrounds := map[string]bool{}
		for _, scheme := range []string{"light", "dark"} {
			b.open(t, small, scheme, 1280)
			backgrounds[b.eval(t, "getComputedStyle(document.body).backgroundColor")] = true
			want(t, poorContrast, "")
			b.screenshot(t, scheme)
		}
		NewWithT(t).Expect(backgrounds).To(HaveLen(2), "both schemes have the background %v", backgrounds)
		want(t, "new Set([...document.querySelectorAll('.legend .swatch')].map((swatch) => swatch.textContent)).size", "6")
		b.open(t, small, "light", 390)
		want(t, "document.documentElement.scrollWidth", "390")
		b.screenshot(t, "phone")
	})
	t.Run("100 nodes fold, and unfold to a map that fits the screen", func(t *testing.T) {
		b.open(t, large, "dark", 1440)
		want(t, "[...document.querySelector('.heat').querySelectorAll('th[scope=row]')].map((row) => row.textContent)", "50 linux nodes,windows-1,49 other windows")
		b.click(t, ".map summary")
		want(t, "document.querySelector('.dense').tBodies[0].rows.length", "100")
		want(t, "((box) => box.scrollWidth <= box.clientWidth)(document.querySelector('.dense').parentElement)", "true")
		b.screenshot(t, "100-nodes")
	})
	NewWithT(t).Expect(b.complaints).To(BeEmpty())
}
