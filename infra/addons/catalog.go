package addons

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/netip"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/fetch"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
)

const maxManifestBytes = 32 << 20

// Choice is an add-on that a configuration asks for.
type Choice struct {
	// Name includes the version.
	Name string

	// The manifest comes from files if there are any, else from urls. key is their section of the configuration.
	key         string
	files, urls []string
	manifest    []byte
	images      map[string]string
	render      func(manifest []byte, apiServer netip.AddrPort) (*Addon, error)
}

// Choose lists the add-ons of a completed configuration, in the order in which to install them.
func Choose(cfg *config.Config) []*Choice {
	choices := []*Choice{chooseCNI(cfg)}
	// Antrea's agent is the proxy of a Windows node.
	if cfg.CNI.Name != config.Antrea {
		choices = append(choices, &Choice{
			Name:   "kube-proxy " + cfg.Kubernetes.Version + " for Windows",
			render: func(_ []byte, apiServer netip.AddrPort) (*Addon, error) { return kubeProxyForWindows(cfg, apiServer) },
		})
	}
	if !cfg.MetalLB.Disabled {
		choices = append(choices, &Choice{
			Name: "MetalLB " + cfg.MetalLB.Version, key: "metallb", files: cfg.MetalLB.Manifests,
			urls: []string{cfg.Downloads.GitHubRaw + "/metallb/metallb/" + cfg.MetalLB.Version + "/config/manifests/metallb-native.yaml"},
			render: func(manifest []byte, _ netip.AddrPort) (*Addon, error) {
				return MetalLB(manifest, cfg.Network.LoadBalancers().String())
			},
		})
	}
	if HasGateway(cfg) {
		choices = append(choices, &Choice{
			Name: "the Gateway API " + cfg.GatewayAPI.Version, key: "gatewayAPI", files: cfg.GatewayAPI.Manifests,
			urls: []string{cfg.Downloads.GitHub + "/kubernetes-sigs/gateway-api/releases/download/" + cfg.GatewayAPI.Version + "/standard-install.yaml"},
			render: func(manifest []byte, _ netip.AddrPort) (*Addon, error) {
				return FromManifest("the Gateway API", manifest)
			},
		})
	}
	if !cfg.Traefik.Disabled {
		choices = append(choices, &Choice{
			Name: "Traefik " + cfg.Traefik.Version, key: "traefik", files: cfg.Traefik.Manifests,
			render: func(manifest []byte, _ netip.AddrPort) (*Addon, error) {
				if len(cfg.Traefik.Manifests) == 0 {
					return Traefik(cfg.Traefik.Version, HasGateway(cfg))
				}
				return FromManifest("Traefik", manifest)
			},
		})
	}
	for _, choice := range choices {
		choice.images = cfg.Images.Replace
	}
	return choices
}

func chooseCNI(cfg *config.Config) *Choice {
	choice := &Choice{key: "cni", files: cfg.CNI.Manifests}
	tag := cfg.CNI.Version
	var render func(*config.Config, []byte, netip.AddrPort) (*Addon, error)
	switch cfg.CNI.Name {
	case config.Flannel:
		choice.Name, render = "Flannel "+tag, flannelForBoth
		choice.urls = []string{cfg.Downloads.GitHub + "/flannel-io/flannel/releases/download/" + tag + "/kube-flannel.yml"}
	case config.Antrea:
		choice.Name, render = "Antrea "+tag, antrea
		// The copies in the repository name images tagged latest.
		release := cfg.Downloads.GitHub + "/antrea-io/antrea/releases/download/" + tag
		choice.urls = []string{release + "/antrea.yml", release + "/antrea-windows-with-ovs.yml"}
	default:
		choice.Name, render = "Calico "+tag, calico
		folder := cfg.Downloads.GitHubRaw + "/projectcalico/calico/" + tag + "/manifests"
		if atLeast(tag, 3, 30) {
			choice.urls = []string{folder + "/operator-crds.yaml"}
		}
		choice.urls = append(choice.urls, folder+"/tigera-operator.yaml")
	}
	choice.render = func(manifest []byte, apiServer netip.AddrPort) (*Addon, error) {
		return render(cfg, manifest, apiServer)
	}
	return choice
}

// Load reads or downloads the manifest, once, and checks that it is the add-on's. It needs no cluster.
func (c *Choice) Load(ctx context.Context) error {
	_, err := c.Render(ctx, netip.MustParseAddrPort("192.0.2.1:6443"))
	return err
}

// Render returns the add-on for a cluster whose nodes reach the API server at that address.
func (c *Choice) Render(ctx context.Context, apiServer netip.AddrPort) (*Addon, error) {
	if c.manifest == nil {
		parts, err := c.read(ctx)
		if err != nil {
			return nil, err
		}
		c.manifest = bytes.Join(parts, []byte("\n---\n"))
	}
	addon, err := c.render(c.manifest, apiServer)
	if err != nil {
		return nil, exit.Usage(err)
	}
	addon.ReplaceImages(c.images)
	return addon, nil
}

func (c *Choice) read(ctx context.Context) ([][]byte, error) {
	var parts [][]byte
	for _, path := range c.files {
		part, err := textfile.Read(path, maxManifestBytes)
		if err != nil {
			return nil, exit.Usage(fmt.Errorf("reading %s.manifests: %w", c.key, err))
		}
		parts = append(parts, part)
	}
	if len(parts) > 0 {
		return parts, nil
	}
	for _, url := range c.urls {
		part, err := fetch.Bytes(ctx, url, maxManifestBytes)
		if errors.Is(err, fetch.ErrNotFound) {
			return nil, exit.Usage(fmt.Errorf("%w: check %s.version", err, c.key))
		}
		if err != nil {
			return nil, fmt.Errorf("%w; without internet, set %s.manifests or a mirror under downloads", err, c.key)
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func atLeast(release string, major, minor uint) bool {
	parsed, err := version.ParseGeneric(release)
	return err == nil && parsed.AtLeast(version.MajorMinor(major, minor))
}
