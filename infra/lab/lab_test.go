package lab

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/control"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

func TestOtherSystemsAreToldWhatToUse(t *testing.T) {
	g := NewWithT(t)
	for system, want := range map[string]string{"darwin": "Lima", "windows": "WSL2"} {
		err := checkSystem(system)
		g.Expect(err).To(HaveOccurred())
		g.Expect(err.Error()).To(ContainSubstring(want))
		g.Expect(err.Error()).To(ContainSubstring("--kubeconfig"))
	}
}

func TestDownTakesOnlyTheLabsOwnFiles(t *testing.T) {
	g := NewWithT(t)
	folder := t.TempDir()
	t.Setenv(DirVariable, folder)
	lab := New(DefaultOptions())
	if runtime.GOOS != "linux" {
		g.Expect(lab.Down(t.Context())).To(HaveOccurred(), "Down did not say that the lab needs Linux")
		return
	}
	own, theirs := filepath.Join(folder, "hybrid-e2e-lab", "kubeconfig"), filepath.Join(folder, "kubeconfig")
	g.Expect(errors.Join(os.Mkdir(filepath.Dir(own), 0o700), os.WriteFile(own, nil, 0o600), os.WriteFile(theirs, nil, 0o600))).To(Succeed())
	err := lab.Down(t.Context())
	g.Expect(err).To(HaveOccurred())
	g.Expect(err.Error()).To(ContainSubstring("not a lab's folder"))
	_, err = os.Stat(own)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(layout.Dir(filepath.Dir(own)).SaveShape(layout.Shape{FlannelVersion: "v0.28.4"})).To(Succeed())
	_, err = lab.Kubeconfig(t.Context())
	g.Expect(err).To(MatchError(control.ErrDown), "a dead lab's files gave %v", err)
	g.Expect(lab.Down(t.Context())).To(Succeed())
	left, _ := filepath.Glob(filepath.Join(folder, "*"))
	g.Expect(left).To(HaveLen(1))
	g.Expect(left[0]).To(Equal(theirs))
}
