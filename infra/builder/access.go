package builder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/provision"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

const kubeconfigFile = "kubeconfig"

// publishedAPI is where a Linux VM's Docker publishes the API server.
var publishedAPI = "127.0.0.1:" + strconv.Itoa(provision.APIServerPort)

// access is this process's way to the API server.
type access struct {
	kubeconfig string
	cluster    *cluster.Cluster
	// apiServer is the address that nodes use.
	apiServer netip.AddrPort
	// tunnel, if set, is what kubeconfig points at. Both last until close.
	tunnel net.Listener
}

func (a *access) close() {
	if a.tunnel != nil {
		a.tunnel.Close()
		os.Remove(a.kubeconfig)
	}
}

func (b *build) openAccess(ctx context.Context) error {
	text, err := b.docker(ctx, "inspect", "--format", "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}", b.controlPlane())
	address, notRunning := netip.ParseAddr(text)
	if err != nil || notRunning != nil {
		return errors.Join(fmt.Errorf("the container %s is not running: run down, then up", b.controlPlane()), err)
	}
	b.access.apiServer = netip.AddrPortFrom(address, provision.APIServerPort)

	b.access.kubeconfig = b.book.Path(kubeconfigFile)
	if err := b.writeKubeconfig(kubeconfigFile, ""); err != nil {
		return err
	}
	if b.DockerOnVM {
		if err := b.openTunnel(); err != nil {
			return err
		}
	}
	if b.access.cluster, err = (cluster.Kubeconfig{Path: b.access.kubeconfig}).Connect(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, apiWait)
	defer cancel()
	return retry.Until(ctx, pollInterval, func() error {
		return b.access.cluster.Client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// openTunnel takes any free port, and writes a kubeconfig for this process alone.
func (b *build) openTunnel() error {
	tunnel, err := b.machines.Linux.Forward("127.0.0.1:0", publishedAPI)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s-%d", kubeconfigFile, tunnel.Addr().(*net.TCPAddr).Port)
	b.access.tunnel, b.access.kubeconfig = tunnel, b.book.Path(name)
	if err := b.writeKubeconfig(name, "https://"+tunnel.Addr().String()); err != nil {
		return err
	}
	ssh := sshCommand(b.machines.Linux, "-N", "-L", publishedAPI+":"+publishedAPI)
	return b.book.WriteFile(tunnelFile, []byte(commandLine(ssh)+"\n"))
}

// writeKubeconfig copies kind's kubeconfig with our hints added, and another server if one is given.
func (b *build) writeKubeconfig(name, server string) error {
	kubeconfig, err := clientcmd.LoadFromFile(b.book.Path(kindKubeconfig))
	if err != nil {
		return fmt.Errorf("reading kind's kubeconfig: %w", err)
	}
	for _, entry := range kubeconfig.Clusters {
		entry.Server = cmp.Or(server, entry.Server)
		if err := b.hints().AddTo(entry); err != nil {
			return err
		}
	}
	text, err := clientcmd.Write(*kubeconfig)
	if err != nil {
		return fmt.Errorf("encoding the kubeconfig: %w", err)
	}
	return b.book.WriteFile(name, text)
}

// sshCommand is the same login for OpenSSH's client.
func sshCommand(login *remote.SSH, options ...string) []string {
	host, port, err := net.SplitHostPort(login.Address)
	if err != nil {
		host, port = login.Address, "22"
	}
	command := []string{
		"ssh", "-T", "-p", port, "-i", login.KeyFile,
		"-o", `UserKnownHostsFile="` + filepath.ToSlash(login.KnownHostsFile) + `"`,
		"-o", "StrictHostKeyChecking=yes", "-o", "IdentitiesOnly=yes", "-o", "BatchMode=yes", "-o", "ServerAliveInterval=15",
	}
	return append(append(command, options...), login.User+"@"+host)
}
