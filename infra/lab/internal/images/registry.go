package images

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"runtime"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

// Registry is the read-only mirror of every registry. It answers each node with the variant for the system that the node poses as.
type Registry struct {
	shape    layout.Shape
	variants map[string][]variant
	// foreign is an index with nothing that a node can run, which is what an image for another platform looks like.
	foreign v1.Hash
	blobs   map[string]blob
}

type variant struct {
	runsOn   func(layout.Node) bool
	manifest v1.Hash
}

type blob struct {
	mediaType types.MediaType
	content   []byte
}

// NewRegistry assembles all images.
func NewRegistry(dir layout.Dir, shape layout.Shape) (*Registry, error) {
	shared, err := newSharedLayers(dir)
	if err == nil && shape.HasCalico() {
		shared.felix, err = felixLayer()
	}
	if err != nil {
		return nil, fmt.Errorf("assembling the images' shared layers: %w", err)
	}
	return newRegistry(shape, shared)
}

func newRegistry(shape layout.Shape, shared sharedLayers) (*Registry, error) {
	r := &Registry{shape: shape, variants: map[string][]variant{}, blobs: map[string]blob{}}
	for _, recipe := range catalog(shape) {
		image, err := recipe.assemble(shared)
		var manifest v1.Hash
		if err == nil {
			manifest, err = r.addImage(image)
		}
		if err != nil {
			return nil, fmt.Errorf("assembling %s: %w", recipe.name, err)
		}
		r.variants[recipe.name] = append(r.variants[recipe.name], variant{recipe.runsOn, manifest})
	}
	pause := r.variants[Pause][0].manifest
	index, err := json.Marshal(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: []v1.Descriptor{{
		MediaType: types.OCIManifestSchema1, Digest: pause, Size: int64(len(r.blobs[pause.String()].content)),
		Platform: &v1.Platform{OS: "unknown", Architecture: runtime.GOARCH},
	}}})
	if err != nil {
		return nil, err
	}
	r.foreign, err = r.add(types.OCIImageIndex, bytes.NewReader(index))
	return r, err
}

func (r *Registry) addImage(image v1.Image) (none v1.Hash, err error) {
	layers, err := image.Layers()
	if err != nil {
		return none, err
	}
	for _, layer := range layers {
		if digest, err := layer.Digest(); err == nil && r.blobs[digest.String()].content != nil {
			continue
		}
		content, err := layer.Compressed()
		if err == nil {
			_, err = r.add(types.OCIUncompressedLayer, content)
		}
		if err != nil {
			return none, err
		}
	}
	config, err := image.RawConfigFile()
	if err == nil {
		_, err = r.add(types.OCIConfigJSON, bytes.NewReader(config))
	}
	if err != nil {
		return none, err
	}
	manifest, err := image.RawManifest()
	if err != nil {
		return none, err
	}
	return r.add(types.OCIManifestSchema1, bytes.NewReader(manifest))
}

func (r *Registry) add(mediaType types.MediaType, from io.Reader) (v1.Hash, error) {
	var content bytes.Buffer
	digest, _, err := v1.SHA256(io.TeeReader(from, &content))
	r.blobs[digest.String()] = blob{mediaType, content.Bytes()}
	return digest, err
}

var registryPath = regexp.MustCompile(`^/v2/(.+)/(?:manifests|blobs)/([^/]+)$`)

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	match := registryPath.FindStringSubmatch(request.URL.Path)
	if match == nil {
		http.NotFound(w, request)
		return
	}
	digest := match[2]
	// containerd tells a mirror in "ns" which registry it means.
	if variants, ok := r.variants[request.URL.Query().Get("ns")+"/"+match[1]+":"+match[2]]; ok {
		digest = r.choose(variants, request.RemoteAddr).String()
	}
	found, ok := r.blobs[digest]
	if !ok {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("Content-Type", string(found.mediaType))
	w.Header().Set("Docker-Content-Digest", digest)
	http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(found.content))
}

func (r *Registry) choose(variants []variant, remote string) v1.Hash {
	node, known := r.shape.NodeAt(remote)
	for _, v := range variants {
		if known && v.runsOn(node) {
			return v.manifest
		}
	}
	return r.foreign
}
