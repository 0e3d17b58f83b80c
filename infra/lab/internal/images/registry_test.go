package images

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

func TestEachNodeGetsItsVariant(t *testing.T) {
	g := NewWithT(t)
	shape := layout.Shape{Linux: 1, Windows: 3, FlannelVersion: "v0.28.4"}
	base, err := tree{"/bin/sh": {target: "busybox"}}.layer()
	g.Expect(err).NotTo(HaveOccurred())
	registry, err := newRegistry(shape, sharedLayers{base: base, nft: base})
	g.Expect(err).NotTo(HaveOccurred())
	// pull returns the image's user, or why there is no image.
	pull := func(t *testing.T, node, image string) string {
		g := NewWithT(t)
		host, rest, _ := strings.Cut(image, "/")
		repository, tag, _ := strings.Cut(rest, ":")
		get := func(path string) *httptest.ResponseRecorder {
			request, answer := httptest.NewRequest(http.MethodGet, "/v2/"+repository+path+"?ns="+host, nil), httptest.NewRecorder()
			from, _ := shape.Node(node)
			request.RemoteAddr = from.Address.String() + ":1"
			registry.ServeHTTP(answer, request)
			return answer
		}
		answer := get("/manifests/" + tag)
		if answer.Code == http.StatusNotFound {
			return "not found"
		}
		if answer.Header().Get("Content-Type") == string(types.OCIImageIndex) {
			return "another platform"
		}
		manifest, err := v1.ParseManifest(answer.Body)
		g.Expect(err).NotTo(HaveOccurred())
		for _, layer := range manifest.Layers {
			digest, _, _ := v1.SHA256(get("/blobs/" + layer.Digest.String()).Body)
			g.Expect(digest).To(BeIdenticalTo(layer.Digest), "the layer %s has the digest %s", layer.Digest, digest)
		}
		config, err := v1.ParseConfigFile(get("/blobs/" + manifest.Config.Digest.String()).Body)
		g.Expect(err).NotTo(HaveOccurred())
		return "user " + config.Config.User
	}
	iis := func(build int) string {
		image, err := fixtures.Images{}.ForIIS(build)
		g.Expect(err).NotTo(HaveOccurred())
		return image
	}
	for _, c := range []struct{ node, image, want string }{
		{"linux-1", Agnhost, "user "},
		{"windows-1", Agnhost, "user 1000"},
		{"linux-1", Flannel("v0.28.4"), "user "},
		{"linux-1", Flannel("v0.28.11"), "user "},
		{"linux-1", Flannel("v0.28.3"), "not found"},
		{"windows-1", Flannel("v0.28.4"), "another platform"},
		{"linux-1", iis(20348), "another platform"},
		{"windows-1", iis(20348), "user "},
		{"windows-1", iis(17763), "another platform"},
		{"windows-1", iis(26100), "another platform"},
		{"windows-2", iis(17763), "user "},
		{"windows-3", iis(20348), "user "},
	} {
		g.Expect(pull(t, c.node, c.image)).To(Equal(c.want), c.node)
	}
}
