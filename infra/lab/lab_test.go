package lab

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/control"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

func TestOtherSystemsAreToldWhatToUse(t *testing.T) {
	for system, want := range map[string]string{"darwin": "Lima", "windows": "WSL2"} {
		if err := checkSystem(system); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--kubeconfig") {
			t.Errorf("on %s: %v", system, err)
		}
	}
}

func TestDownTakesOnlyTheLabsOwnFiles(t *testing.T) {
	folder := t.TempDir()
	t.Setenv(DirVariable, folder)
	lab := New(DefaultOptions())
	if runtime.GOOS != "linux" {
		if lab.Down(t.Context()) == nil {
			t.Error("Down did not say that the lab needs Linux")
		}
		return
	}
	own, theirs := filepath.Join(folder, "hybrid-e2e-lab", "kubeconfig"), filepath.Join(folder, "kubeconfig")
	if err := errors.Join(os.Mkdir(filepath.Dir(own), 0o700), os.WriteFile(own, nil, 0o600), os.WriteFile(theirs, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := lab.Down(t.Context()); err == nil || !strings.Contains(err.Error(), "not a lab's folder") {
		t.Errorf("a user's folder of the same name gave %v", err)
	}
	if _, err := os.Stat(own); err != nil {
		t.Fatal("a user's file was removed:", err)
	}
	if err := layout.Dir(filepath.Dir(own)).SaveShape(layout.Shape{FlannelVersion: "v0.28.4"}); err != nil {
		t.Fatal(err)
	}
	if _, err := lab.Kubeconfig(t.Context()); !errors.Is(err, control.ErrDown) {
		t.Errorf("a dead lab's files gave %v", err)
	}
	if err := lab.Down(t.Context()); err != nil {
		t.Fatal(err)
	}
	if left, _ := filepath.Glob(filepath.Join(folder, "*")); len(left) != 1 || left[0] != theirs {
		t.Errorf("left %v, want only %s", left, theirs)
	}
}
