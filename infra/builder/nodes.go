package builder

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"sync"

	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/docker"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/fetch"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

const (
	bridgePlugin    = "/opt/cni/bin/bridge"
	maxPluginsBytes = 256 << 20
)

func (b *build) inNode(ctx context.Context, node string, args ...string) (string, error) {
	return b.docker(ctx, append([]string{"exec", node}, args...)...)
}

func (b *build) writeInNode(ctx context.Context, node, file, mode string, content []byte) error {
	const write = `mkdir -p "${1%/*}" && cat >"$1.new" && chmod "$2" "$1.new" && mv "$1.new" "$1"`
	command := remote.Cmd("docker", "exec", "--interactive", node, "sh", "-c", write, "sh", file, mode)
	command.Stdin = bytes.NewReader(content)
	_, err := b.onHost(ctx, command)
	return err
}

func (b *build) fitNodes(ctx context.Context) error {
	nodes, err := b.nodes(ctx)
	if err != nil {
		return err
	}
	bridge := sync.OnceValues(func() ([]byte, error) { return b.downloadBridgePlugin(ctx) })
	for _, node := range nodes {
		// With offloading, tunnel packets leave a Docker network with a bad outer checksum.
		if _, err := b.inNode(ctx, node, "ethtool", "--offload", "eth0", "tx", "off"); err != nil {
			return err
		}
		if b.cfg.CNI.Name != config.Flannel {
			continue
		}
		// Flannel delegates to the bridge plugin, which kind's images lack.
		if _, err := b.inNode(ctx, node, "test", "-x", bridgePlugin); err == nil {
			continue
		}
		plugin, err := bridge()
		if err != nil {
			return err
		}
		if err := b.writeInNode(ctx, node, bridgePlugin, "755", plugin); err != nil {
			return err
		}
	}
	return nil
}

func (b *build) downloadBridgePlugin(ctx context.Context) ([]byte, error) {
	engine, err := docker.Inspect(ctx, b.host)
	if err != nil {
		return nil, err
	}
	url := addons.CNIPluginsURL(b.cfg, "linux", engine.GoArch())
	archive, err := fetch.Verified(ctx, url, maxPluginsBytes)
	if err != nil {
		return nil, err
	}
	plugin, err := extract(archive, path.Base(bridgePlugin))
	if err != nil {
		return nil, fmt.Errorf("unpacking %s: %w", url, err)
	}
	return plugin, nil
}

func extract(archive []byte, name string) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	for members := tar.NewReader(unzipped); ; {
		switch header, err := members.Next(); {
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("it holds no %s", name)
		case err != nil:
			return nil, err
		case path.Clean(header.Name) == name && header.Size <= maxPluginsBytes:
			return io.ReadAll(members)
		}
	}
}

func (b *build) supplyImages(ctx context.Context) error {
	const load = `node=$1; shift; docker save "$@" | docker exec --interactive "$node" ctr --namespace=k8s.io images import --digests -`
	for _, image := range b.cfg.Images.Load {
		if err := b.ensureImage(ctx, image); err != nil {
			return fmt.Errorf("getting %s of images.load: %w", image, err)
		}
	}
	nodes, err := b.nodes(ctx)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		for registry, mirror := range b.cfg.Images.Mirrors {
			hosts := fmt.Sprintf("[host.%q]\n  capabilities = [\"pull\", \"resolve\"]\n", mirror)
			if err := b.writeInNode(ctx, node, path.Join(registriesDir, registry, "hosts.toml"), "644", []byte(hosts)); err != nil {
				return err
			}
		}
		if len(b.cfg.Images.Load) > 0 {
			if _, err := b.onHost(ctx, remote.Cmd(append([]string{"bash", "-o", "pipefail", "-c", load, "load", node}, b.cfg.Images.Load...)...)); err != nil {
				return err
			}
		}
	}
	return nil
}
