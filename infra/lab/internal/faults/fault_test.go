package faults

import (
	"io/fs"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

func TestFaultsAreWellDeclared(t *testing.T) {
	g := NewWithT(t)
	seen := map[string]bool{}
	for _, fault := range All() {
		g.Expect(seen[fault.Name]).To(BeFalse(), "%s is declared twice, or in part", fault.Name)
		g.Expect(fault.Summary).NotTo(BeEmpty(), fault.Name)
		g.Expect(fault.Findings).NotTo(BeEmpty(), fault.Name)
		g.Expect(fault.steps).NotTo(BeEmpty(), fault.Name)
		seen[fault.Name] = true
		g.Expect(fault.Fits(layout.Shape{Linux: 2, Windows: 2})).To(Succeed())
	}
	for _, fault := range founding() {
		g.Expect(fault.Findings[0]).To(Equal(fault.Name), "the founding case %s is not named after its finding", fault.Name)
	}
}

func TestNoFileGivesAFaultAway(t *testing.T) {
	g := NewWithT(t)
	entries, err := fs.ReadDir(files, "files")
	g.Expect(err).NotTo(HaveOccurred())
	for _, entry := range entries {
		for _, fault := range All() {
			g.Expect(file(entry.Name())).NotTo(ContainSubstring(fault.Name))
		}
	}
}

func TestAFaultNeedsItsNodes(t *testing.T) {
	g := NewWithT(t)
	fault, err := Find("one-way-loss")
	g.Expect(err).NotTo(HaveOccurred())
	err = fault.Fits(layout.Shape{Linux: 2})
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("windows-1"))
}
