//go:build browser

package reports

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/reports/internal/sample"
)

// historyPage runs the command, since the package history imports this one.
func historyPage(t *testing.T, nights int) string {
	dir := t.TempDir()
	for night := range nights {
		report := sample.Healthy(2)
		if night%7 == 2 || night >= nights-4 {
			report = sample.Cut(2, "timeout")
		}
		sample.Night(report, night).Specs[3].Name = sample.Hostile
		report.Specs[10].Paths[0].FirstSuccessSeconds = new(float64(1 + night%5))
		if night >= nights-4 {
			report.Cluster.Components[0].Settings[0].Value = sample.Hostile
		}
		writeTo(t, filepath.Join(dir, fmt.Sprint(night)), report)
	}
	page, err := exec.Command("go", "run", "../cmd/hybrid-e2e", "history", "--output", "html", dir).Output()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	path := filepath.Join(dir, "history.html")
	NewWithT(t).Expect(os.WriteFile(path, page, 0o644)).To(Succeed())
	return path
}

func TestHistoryInABrowser(t *testing.T) {
	b, g := startBrowser(t), NewWithT(t)
	for _, nights := range []int{30, 120} {
		page := historyPage(t, nights)
		for _, scheme := range []string{"light", "dark"} {
			b.open(t, page, scheme, 1280)
			g.Expect(b.eval(t, poorContrast)).To(BeEmpty())
			b.screenshot(t, fmt.Sprintf("history-%d-%s", nights, scheme))
		}
		wantInOrder(t, b.eval(t, "document.querySelector('main').innerText"),
			"stand-ins", "Specs by run", "<img src=x", "broken", "Broken since", "Backend.Port", "node-isolated", "slowest programming time")
		g.Expect(b.eval(t, "document.querySelector('.runs tbody tr').querySelectorAll('.green, .red').length")).To(Equal(fmt.Sprint(nights)))
		g.Expect(b.eval(t, "document.querySelector('.chart').querySelectorAll('circle').length")).To(Equal(fmt.Sprint(nights)))
		g.Expect(b.eval(t, "document.querySelector('.state-broken').getBoundingClientRect().right < innerWidth")).To(Equal("true"), "the latest run is in view")
		g.Expect(b.eval(t, "document.images.length")).To(Equal("0"))
		b.open(t, page, "light", 390)
		g.Expect(b.eval(t, "document.documentElement.scrollWidth <= innerWidth")).To(Equal("true"))
	}
	g.Expect(b.complaints).To(BeEmpty())
}
