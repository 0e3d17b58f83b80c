package builder

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	registry "github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/errgroup"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/fetch"
	"github.com/hybrid-e2e/hybrid-e2e/infra/windowsnode"
)

// downloadCheckWait is for one question to a server from which nodes will download.
const downloadCheckWait = 30 * time.Second

// checkMachines finds what this machine and the platform lack.
func (b *build) checkMachines(ctx context.Context) []infra.Problem {
	problems := b.platform.Check(ctx)
	if _, err := exec.LookPath("ssh"); err != nil && b.DockerOnVM {
		problems = append(problems, infra.Problem{
			What: "there is no ssh on PATH, through which probes from outside the cluster run",
			Fix:  "Install OpenSSH's client. On Windows: Add-WindowsCapability -Online -Name OpenSSH.Client~~~~0.0.1.0",
		})
	}
	return problems
}

// checkSources finds each manifest, program and node image that could not be downloaded once the machines exist.
func (b *build) checkSources(ctx context.Context) []infra.Problem {
	var problems []infra.Problem
	for _, choice := range b.addons {
		if err := choice.Load(ctx); err != nil {
			problems = append(problems, infra.Problem{What: "the manifest of " + choice.Name + " is not at hand", Fix: err.Error()})
		}
	}
	if b.cfg.Downloads.Unchecked {
		return problems
	}
	ctx, cancel := context.WithTimeout(ctx, downloadCheckWait)
	defer cancel()
	urls := b.downloads()
	failures := make([]error, len(urls))
	var asking errgroup.Group
	for i, url := range urls {
		asking.Go(func() error { failures[i] = fetch.Exists(ctx, url); return nil })
	}
	problems = append(problems, b.checkNodeImage(ctx)...)
	_ = asking.Wait()
	for _, err := range failures {
		if errors.Is(err, fetch.ErrNotFound) {
			problems = append(problems, infra.Problem{What: err.Error(), Fix: "Check the version in that URL, and any mirror under downloads."})
		} else if err != nil {
			problems = append(problems, infra.Problem{What: err.Error(), Fix: "Check downloads. If only the nodes can reach that server, set downloads.unchecked."})
		}
	}
	return problems
}

func (b *build) downloads() []string {
	var urls []string
	if b.cfg.CNI.Name == config.Flannel {
		// Both architectures are published together.
		plugins := addons.CNIPluginsURL(b.cfg, "linux", "amd64")
		urls = []string{plugins, plugins + ".sha256"}
	}
	if len(b.Workers) == 0 {
		return urls
	}
	return slices.Concat(urls, windowsnode.Downloads(b.cfg), addons.WindowsDownloads(b.cfg))
}

// checkNodeImage believes only a registry that says that it has no such image. Docker may have other credentials,
// mirrors and proxies than this process.
func (b *build) checkNodeImage(ctx context.Context) []infra.Problem {
	image := b.cfg.Kubernetes.NodeImage
	if !b.DockerOnVM {
		if _, err := b.docker(ctx, "image", "inspect", "--format", "{{.Id}}", image); err == nil {
			return nil
		}
	}
	reference, err := name.ParseReference(image)
	if err == nil {
		_, err = registry.Head(reference, registry.WithContext(ctx), registry.WithAuth(authn.Anonymous))
	}
	if answer, ok := errors.AsType[*transport.Error](err); ok && answer.StatusCode == http.StatusNotFound {
		return []infra.Problem{{
			What: "there is no node image " + image,
			Fix:  "kind publishes images for only some releases: check kubernetes.version, or set kubernetes.nodeImage.",
		}}
	}
	if err != nil {
		fmt.Fprintf(b.progress, "warning: the node image %s could not be checked: %v\n", image, err)
	}
	return nil
}
