package guest

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

func TestTheLoginFitsWhatTheVMIsGiven(t *testing.T) {
	g := NewWithT(t)
	book := ledger.At(filepath.Join(t.TempDir(), "cluster"))
	g.Expect(book.Open()).To(Succeed())
	defer book.Close()
	text, configErr := CloudConfig(book)
	login, loginErr := Login(book, "192.0.2.10")
	g.Expect(errors.Join(configErr, loginErr)).To(Succeed())
	var given struct {
		Authorized []string          `yaml:"ssh_authorized_keys"`
		HostKeys   map[string]string `yaml:"ssh_keys"`
	}
	g.Expect(yaml.Unmarshal(text, &given)).To(Succeed())
	g.Expect(string(text)).To(HavePrefix("#cloud-config\n"), "cloud-init would ignore user data without its header")

	hostKey, keyErr := ssh.ParsePrivateKey([]byte(given.HostKeys["ed25519_private"]))
	trusted, hostsErr := knownhosts.New(login.KnownHostsFile)
	private, readErr := os.ReadFile(login.KeyFile)
	public, publicErr := remote.PublicKey(private)
	g.Expect(errors.Join(keyErr, hostsErr, readErr, publicErr)).To(Succeed())
	g.Expect(trusted("192.0.2.10:22", &net.TCPAddr{}, hostKey.PublicKey())).To(Succeed())
	g.Expect(given.Authorized).To(HaveLen(1))
	g.Expect(given.Authorized[0]).To(Equal(public))
}
