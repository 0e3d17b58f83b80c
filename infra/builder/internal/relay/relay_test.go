package relay

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote/sshtest"
)

func TestDockerRunsOnTheOtherMachine(t *testing.T) {
	g := NewWithT(t)
	ownPath, farBin := os.Getenv("PATH"), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(farBin, "docker"), []byte("#!/bin/sh\nprintf '[%s]' \"$@\"; cat; echo warning >&2; exit 3\n"), 0o700)).To(Succeed())
	t.Setenv("PATH", farBin+":"+ownPath)
	server := sshtest.Start(t)
	t.Setenv("PATH", ownPath)

	login := server.Login()
	server.Refuse(1)
	variables, err := Install(filepath.Join(t.TempDir(), "relay"), login, false)
	g.Expect(err).NotTo(HaveOccurred())
	for name, value := range variables {
		t.Setenv(name, value)
	}
	var stderr strings.Builder
	docker := exec.Command("docker", "ps", "-e", "https_proxy=http://office.test", "--format", `{{.Label "a b"}}`)
	docker.Stdin, docker.Stderr = strings.NewReader("input"), &stderr
	out, err := docker.Output()
	var exited *exec.ExitError
	g.Expect(errors.As(err, &exited)).To(BeTrue(), "got %q and %q, then %v", out, &stderr, err)
	g.Expect(exited.ExitCode()).To(Equal(3))
	g.Expect(string(out)).To(Equal(`[ps][--format][{{.Label "a b"}}]input`))
	g.Expect(stderr.String()).To(Equal("warning\n"))
}
