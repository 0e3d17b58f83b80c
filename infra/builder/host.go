package builder

import (
	"context"
	_ "embed"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/docker"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

var (
	//go:embed scripts/install-docker.sh
	installDockerScript string
	//go:embed scripts/firewall.sh
	firewallScript string
)

// ownerLabel carries the ledger's id on the Docker network, and so tells our network and its nodes from namesakes.
const ownerLabel = "hybrid-e2e/id"

func (b *build) connect(ctx context.Context) (err error) {
	if b.machines, err = b.platform.Connect(ctx); err != nil || b.machines.Linux == nil {
		return err
	}
	b.host = b.machines.Linux
	ctx, cancel := context.WithTimeout(ctx, bootWait)
	defer cancel()
	// Until cloud-init has run, the VM may refuse the login or show a host key other than the one it was given.
	return retry.Until(ctx, pollInterval, func() error {
		_, err := b.host.Run(ctx, remote.Cmd("true"))
		return err
	})
}

func (b *build) installDocker(ctx context.Context) error {
	modules := []string{"br_netfilter", "vxlan"}
	if b.cfg.CNI.Name == config.Antrea {
		modules = append(modules, "openvswitch")
	}
	command := remote.Script(installDockerScript, append([]string{b.machines.Linux.User}, modules...)...)
	command.Label = "install-docker.sh"
	if _, err := b.onHost(ctx, command); err != nil {
		return err
	}
	// Only a new login is in the docker group.
	return b.machines.Linux.Close()
}

func (b *build) onHost(ctx context.Context, command remote.Command) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, hostWait)
	defer cancel()
	out, err := b.host.Run(ctx, command)
	return strings.TrimSpace(string(out)), err
}

func (b *build) docker(ctx context.Context, args ...string) (string, error) {
	return b.onHost(ctx, remote.Cmd(append([]string{"docker"}, args...)...))
}

// bridge is the name of the network's interface, and of the firewall's chains. It fits an interface's 15 characters.
func (b *build) bridge() string { return "he-" + b.book.ID() }

// ourNetwork returns the network's id, or "" if it does not exist.
func (b *build) ourNetwork(ctx context.Context) (string, error) {
	return b.docker(ctx, "network", "ls", "--quiet", "--filter", "label="+ownerLabel+"="+b.book.ID())
}

func (b *build) createNetwork(ctx context.Context) error {
	if id, err := b.ourNetwork(ctx); id != "" || err != nil {
		return err
	}
	engine, err := docker.Inspect(ctx, b.host)
	if err != nil {
		return err
	}
	network := b.cfg.Network
	args := []string{
		"network", "create", "--driver", "bridge", "--label", ownerLabel + "=" + b.book.ID(),
		"--subnet", network.Kind.String(), "--gateway", network.KindGateway().String(), "--ip-range", network.KindNodes().String(),
		"--opt", "com.docker.network.bridge.name=" + b.bridge(),
		"--opt", "com.docker.network.bridge.enable_ip_masquerade=false",
	}
	if engine.DropsDirectTraffic() {
		// The mode "routed" sounds right, but opens only published ports.
		args = append(args, "--opt", "com.docker.network.bridge.gateway_mode_ipv4=nat-unprotected")
	}
	_, err = b.docker(ctx, append(args, b.cfg.Name)...)
	return err
}

func (b *build) removeNetwork(ctx context.Context) error {
	id, err := b.ourNetwork(ctx)
	if id != "" && err == nil {
		_, err = b.docker(ctx, "network", "rm", id)
	}
	return err
}

func (b *build) firewall(ctx context.Context, action string) error {
	role := "host"
	if b.DockerOnVM {
		role = "router"
	}
	args := []string{action, b.bridge(), b.cfg.Network.Kind.String(), role}
	for _, peer := range b.Peers {
		args = append(args, peer.String())
	}
	command := remote.Script(firewallScript, args...)
	command.Label = "firewall.sh " + strings.Join(args, " ")
	_, err := b.onHost(ctx, command)
	return err
}
