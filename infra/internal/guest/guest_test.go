package guest

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/internal/require"
)

func TestTheLoginFitsWhatTheVMIsGiven(t *testing.T) {
	book := ledger.At(filepath.Join(t.TempDir(), "cluster"))
	require.OK(t, book.Open())
	defer book.Close()
	text, configErr := CloudConfig(book)
	login, loginErr := Login(book, "192.0.2.10")
	require.OK(t, configErr, loginErr)
	var given struct {
		Authorized []string          `yaml:"ssh_authorized_keys"`
		HostKeys   map[string]string `yaml:"ssh_keys"`
	}
	require.OK(t, yaml.Unmarshal(text, &given))
	if !strings.HasPrefix(string(text), "#cloud-config\n") {
		t.Error("cloud-init would ignore user data without its header")
	}

	hostKey, keyErr := ssh.ParsePrivateKey([]byte(given.HostKeys["ed25519_private"]))
	trusted, hostsErr := knownhosts.New(login.KnownHostsFile)
	private, readErr := os.ReadFile(login.KeyFile)
	public, publicErr := remote.PublicKey(private)
	require.OK(t, keyErr, hostsErr, readErr, publicErr)
	require.OK(t, trusted("192.0.2.10:22", &net.TCPAddr{}, hostKey.PublicKey()))
	if login.TrustFirstUse || len(given.Authorized) != 1 || given.Authorized[0] != public {
		t.Errorf("the VM admits %q, and the login has %q", given.Authorized, public)
	}
}
