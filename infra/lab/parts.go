//go:build kind

package lab

import (
	"context"
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/images"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/programs"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/standin"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
)

// ProgramsMount is where every container of an image from Parts.Registry must see Parts.Programs.
const ProgramsMount = layout.ProgramsMount

// Parts lends the lab's programs, images and stand-ins to a test whose cluster is made by other means.
type Parts struct {
	// Programs is a folder that holds bin and cni.
	Programs string
	// The add-ons' versions, and their upstream manifests.
	FlannelVersion, MetalLBVersion, TraefikVersion    string
	FlannelManifest, MetalLBManifest, GatewayManifest []byte
	// FlannelCNIPlugin is the image to run in place of the one in Flannel's manifest.
	FlannelCNIPlugin string
	// Registry is a mirror of every registry.
	Registry http.Handler

	// The lab's first node represents every Linux node, and the others are the stand-ins.
	shape    layout.Shape
	standIns []netip.Addr
}

// ProvideParts puts the lab's programs in dir, and starts nothing. Stand-ins will connect from the given addresses.
func (l *Lab) ProvideParts(ctx context.Context, dir string, standIns ...netip.Addr) (*Parts, error) {
	shape := layout.Shape{Linux: 1, Windows: len(standIns), FlannelVersion: programs.DefaultFlannelVersion}
	cache, err := cacheDir()
	if err != nil {
		return nil, err
	}
	store, folder := programs.Cache{Dir: filepath.Join(cache, "programs"), Say: l.say}, layout.Dir(dir)
	if err := store.InstallSystem(ctx, shape); err != nil {
		return nil, err
	}
	if err := store.Install(ctx, folder, shape); err != nil {
		return nil, err
	}
	p := &Parts{
		Programs: folder.Programs(), FlannelCNIPlugin: images.FlannelCNIPlugin, shape: shape, standIns: standIns,
		FlannelVersion: shape.FlannelVersion, MetalLBVersion: programs.MetalLBVersion, TraefikVersion: programs.TraefikVersion,
	}
	if p.FlannelManifest, err = programs.FlannelManifest.Read(folder); err != nil {
		return nil, err
	}
	if p.MetalLBManifest, err = programs.MetalLBManifest.Read(folder); err != nil {
		return nil, err
	}
	definitions, err := programs.GatewayDefinitions(folder)
	if err == nil {
		p.GatewayManifest, err = json.Marshal(&unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "v1", "kind": "List"}, Items: definitions})
	}
	if err != nil {
		return nil, err
	}
	registry, err := images.NewRegistry(folder, shape)
	if err != nil {
		return nil, err
	}
	p.Registry = p.asLabNodes(registry)
	return p, registry.AddHostProcess(folder)
}

// Labels are for a stand-in's kubelet to register with.
func (p *Parts) Labels(standIn netip.Addr) map[string]string {
	return map[string]string{cluster.StandInLabel: "true", corev1.LabelWindowsBuild: p.nodeAt(standIn).Release.Version()}
}

func (p *Parts) nodeAt(address netip.Addr) layout.Node {
	return p.shape.Nodes()[1+slices.Index(p.standIns, address)]
}

// Proxy makes a stand-in's kubelet, which must speak JSON, pass for a Windows one. It serves only stand-ins.
func (p *Parts) Proxy(apiServer *url.URL, transport http.RoundTripper) http.Handler {
	return p.asLabNodes(standin.Proxy(p.shape, apiServer, transport))
}

// asLabNodes gives each caller the address of its counterpart in the lab, by which the lab's servers tell them apart.
func (p *Parts) asLabNodes(server http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, _ := netip.ParseAddrPort(r.RemoteAddr)
		r = r.Clone(r.Context())
		r.RemoteAddr = netip.AddrPortFrom(p.nodeAt(from.Addr()).Address, 0).String()
		server.ServeHTTP(w, r)
	})
}
