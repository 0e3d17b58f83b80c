package programs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/fetch"
)

const micromambaRelease = "https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0"

var condaPackages = []string{
	"kubernetes-server=" + KubernetesVersion,
	"kubernetes-node=" + KubernetesVersion,
	"kubernetes-client=" + KubernetesVersion,
	"coredns=" + CoreDNSVersion,
	"traefik=" + TraefikVersion,
	"etcd=3.4.16",
	"runc=1.4.1",
	"cni-plugins=1.3.0",
}

var condaPaths = []string{
	"bin/etcd", "bin/kube-apiserver", "bin/kube-controller-manager", "bin/kube-scheduler", "bin/kubelet", "bin/kube-proxy",
	"bin/kubectl", "bin/coredns", "bin/traefik", "bin/runc", "lib/libseccomp.so.2",
	"lib/cni/bridge", "lib/cni/host-local", "lib/cni/loopback", "lib/cni/portmap", "lib/cni/static",
}

// condaFiles maps paths among the lab's programs to files from conda-forge.
func (c Cache) condaFiles(ctx context.Context) (map[string]string, error) {
	prefix := c.versioned("conda", condaPackages...)
	if complete := filepath.Join(prefix, ".complete"); !exists(complete) {
		micromamba, err := c.micromamba(ctx, micromambaRelease)
		if err != nil {
			return nil, err
		}
		if err := os.RemoveAll(prefix); err != nil {
			return nil, err
		}
		args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
		cmd := exec.CommandContext(ctx, micromamba, append(args, condaPackages...)...)
		if err := c.step("fetching Kubernetes, etcd, runc, CoreDNS and Traefik from conda-forge", cmd); err != nil {
			return nil, err
		}
		if err := os.WriteFile(complete, nil, 0o644); err != nil {
			return nil, err
		}
	}
	files := map[string]string{}
	for _, path := range condaPaths {
		source, err := filepath.EvalSymlinks(filepath.Join(prefix, path))
		if err != nil {
			return nil, fmt.Errorf("the cache is damaged, so remove %s and try again: %w", prefix, err)
		}
		files[strings.Replace(path, "lib/cni/", "cni/", 1)] = source
	}
	return files, nil
}

// micromamba returns the one on PATH, or else one from its makers' release.
func (c Cache) micromamba(ctx context.Context, release string) (string, error) {
	if path, err := exec.LookPath("micromamba"); err == nil {
		return path, nil
	}
	path := filepath.Join(c.versioned("micromamba", release), "micromamba")
	if exists(path) {
		return path, nil
	}
	url := release + "/micromamba-linux-64"
	if runtime.GOARCH == "arm64" {
		url = release + "/micromamba-linux-aarch64"
	}
	c.Say("fetching micromamba from %s", url)
	if err := downloadChecked(ctx, url, path); err != nil {
		return "", fmt.Errorf("fetching micromamba: %w; install it yourself and put it on PATH", err)
	}
	return path, nil
}

func downloadChecked(ctx context.Context, url, path string) error {
	program, err := fetch.Verified(ctx, url, 128<<20)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path+".part", program, 0o755); err != nil {
		return err
	}
	return os.Rename(path+".part", path)
}
