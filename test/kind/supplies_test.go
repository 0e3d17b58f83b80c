//go:build kind

package kind

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab"
)

// imagePrograms are those of the lab's programs that its images link to, and that this cluster runs.
var imagePrograms = []string{"agnhost", "controller", "flanneld", "hybrid-e2e-lab", "kube-proxy", "speaker", "traefik"}

// nodeImage returns kind's node image, or $KIND_NODE_IMAGE, with the lab's programs added, and the Kubernetes version in it.
func nodeImage(t *testing.T, parts *lab.Parts) (image, version string) {
	t.Helper()
	stock, err := config.Default().Complete(config.ProviderKind)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	base := cmp.Or(os.Getenv("KIND_NODE_IMAGE"), stock.Kubernetes.NodeImage)
	draft := must(t, "docker", "run", "--detach", "--network", "none", "--entrypoint", "sleep", base, "infinity")
	defer must(t, "docker", "rm", "--force", "--volumes", draft)
	must(t, "docker", "exec", draft, "bash", "-c", shareFolderScript, "share", lab.ProgramsMount, lab.ProgramsMount, "ro")
	must(t, "docker", "exec", draft, "mkdir", "-m", "755", lab.ProgramsMount+"/bin")
	for _, program := range imagePrograms {
		must(t, "docker", "cp", filepath.Join(parts.Programs, "bin", program), draft+":"+lab.ProgramsMount+"/bin/")
	}

	image = "hybrid-e2e-test/node:with-programs"
	entrypoint := must(t, "docker", "image", "inspect", "--format", "{{json .Config.Entrypoint}}", base)
	must(t, "docker", "commit", "--change", "ENTRYPOINT "+entrypoint, "--change", "CMD []", draft, image)
	t.Cleanup(func() { must(t, "docker", "image", "rm", "--force", image) })
	return image, must(t, "docker", "exec", draft, "cat", "/kind/version")
}

// releases stands in for GitHub, and returns its URL.
func releases(t *testing.T, parts *lab.Parts) string {
	t.Helper()
	archive := filepath.Join(t.TempDir(), "plugins.tgz")
	must(t, "tar", "-czf", archive, "-C", filepath.Join(parts.Programs, "cni"), "./bridge")
	plugins, err := os.ReadFile(archive)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	files := map[string][]byte{
		parts.FlannelVersion + "/kube-flannel.yml":                     parts.FlannelManifest,
		parts.MetalLBVersion + "/config/manifests/metallb-native.yaml": parts.MetalLBManifest,
		"/standard-install.yaml":                                       parts.GatewayManifest,
		// The stand-ins download none of these, but they are asked for before anything is made.
		".exe": nil, ".exe.sha256": nil, ".tar.gz": nil, ".tar.gz.sha256sum": nil, ".zip": nil,
		".tgz":        plugins,
		".tgz.sha256": fmt.Appendf(nil, "%x  plugins.tgz\n", sha256.Sum256(plugins)),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for ending, content := range files {
			if strings.HasSuffix(r.URL.Path, ending) {
				_, _ = w.Write(content)
				return
			}
		}
		http.NotFound(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}
