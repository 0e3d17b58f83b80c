//go:build kind

package builder

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote/sshtest"
)

// loopbackVM hands over this machine, by SSH, as if it were a new Linux VM.
type loopbackVM struct {
	cloud
	login *remote.SSH
}

func (*loopbackVM) Steps() []ledger.Step { return nil }

func (vm *loopbackVM) Connect(context.Context) (*provision.Machines, error) {
	return &provision.Machines{Linux: vm.login}, nil
}

func TestAClusterIsMadeOverSSHWithNoDockerHere(t *testing.T) {
	g := NewWithT(t)
	vm := &loopbackVM{login: sshtest.Start(t).Login()}
	vm.layout.DockerOnVM = true
	// The server keeps the real PATH.
	t.Setenv("PATH", t.TempDir())

	cfg := config.Default()
	cfg.Name, cfg.Linux.Workers, cfg.Network.Underlay = "hybrid-e2e-vm", 1, netip.MustParsePrefix("198.19.128.0/17")
	cfg, err := cfg.Complete(config.ProviderAzure)
	g.Expect(err).NotTo(HaveOccurred())
	cfg.Windows.Workers, cfg.Kubernetes.NodeImage = 0, cmp.Or(os.Getenv("KIND_NODE_IMAGE"), cfg.Kubernetes.NodeImage)
	const ownImage = "localhost/hybrid-e2e-test:empty"
	_, err = vm.login.Run(t.Context(), remote.Cmd("sh", "-c", "tar -cT /dev/null | docker import - "+ownImage))
	g.Expect(err).NotTo(HaveOccurred())
	cfg.Images.Load = []string{ownImage}
	provider := &Provider{dir: filepath.Join(t.TempDir(), "state with spaces"), options: Options{
		Progress: t.Output(),
		Platform: func(*config.Config, *ledger.Ledger) provision.Platform { return vm },
	}}
	book := ledger.At(provider.dir)
	g.Expect(book.Open()).To(Succeed())
	defer book.Close()
	b := provider.newBuild(cfg, book)
	defer b.close()
	// A real platform would remove the whole VM.
	defer func() {
		ctx := context.WithoutCancel(t.Context())
		_, err := b.docker(ctx, "image", "rm", ownImage)
		g.Expect(errors.Join(err, b.removeNodes(ctx), b.firewall(ctx, "remove"), b.removeNetwork(ctx))).To(Succeed())
	}()

	// This machine must not be set up as a VM is, and without add-ons no node becomes Ready.
	steps := slices.DeleteFunc(b.steps(), func(step ledger.Step) bool {
		return strings.HasPrefix(step.Name, "Install") || strings.HasPrefix(step.Name, "Wait")
	})
	g.Expect(book.Run(t.Context(), steps, t.Output())).To(Succeed())
	nodes, err := b.access.cluster.Client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
	NewWithT(t).Expect(nodes.Items, err).To(HaveLen(2))
	NewWithT(t).Expect(b.access.cluster.Config.Host).To(Equal("https://" + b.access.tunnel.Addr().String()))
	images, err := b.inNode(t.Context(), cfg.Name+"-worker", "ctr", "--namespace=k8s.io", "images", "list", "--quiet")
	g.Expect(images).To(ContainSubstring(ownImage), "the worker lacks %s: %v\n%s", ownImage, err, images)
	_, tunnel := provider.Directions()
	g.Expect(tunnel).To(ContainSubstring("-L 127.0.0.1:6443:127.0.0.1:6443 tester@127.0.0.1"), "the tunnel's command is %q", tunnel)
}
