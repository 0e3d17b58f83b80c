package builder

import (
	"net/netip"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/addons"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
)

const sshPort = 22

// hints turn on all that the cluster can do. The Docker host is the outside: it is no node, and has a route to every
// node and load balancer.
func (b *build) hints() infra.Hints {
	hints := infra.Hints{Routed: true, HostNetwork: true, HostProcess: true, Features: map[string]bool{engine.FeatureInternalLocal: true}}
	switch b.cfg.CNI.Name {
	case config.Calico:
		// The add-on turns it on for Calico.
		hints.Features[engine.FeatureDSR] = true
	case config.Flannel:
		// Start-Flannel.ps1 gives the plugin the capability portMappings.
		hints.Features[engine.FeatureHostPort] = true
	}
	if b.DockerOnVM {
		hints.EgressTarget = netip.AddrPortFrom(b.cfg.Network.KindGateway(), sshPort).String()
	}
	if b.machines != nil && b.machines.Linux != nil {
		hints.Outside, hints.OutsideIsShell = sshCommand(b.machines.Linux), true
	}
	return hints
}

// CannotHave implements infra.Declarer.
func (p *Provider) CannotHave() []string {
	b := p.newBuild(p.options.Config, ledger.Preview(p.dir))
	hints := b.hints()
	// The networks are IPv4, no machine is in a domain, and containerd has no handler for Hyper-V isolation.
	// A node goes through its whole range before it uses an address again, which would take Windows an hour.
	absent := []string{engine.FeatureDualStack, engine.LacksGMSA, engine.LacksHyperV, engine.FeatureAddressReuse}
	for _, capability := range []struct {
		name    string
		present bool
	}{
		{engine.FeatureDSR, hints.Features[engine.FeatureDSR]},
		{engine.FeatureHostPort, hints.Features[engine.FeatureHostPort]},
		{engine.FeatureNetworkPolicy, b.cfg.CNI.Name != config.Flannel},
		{engine.LacksEgress, hints.EgressTarget != ""},
		{engine.LacksGateway, addons.HasGateway(b.cfg)},
	} {
		if !capability.present {
			absent = append(absent, capability.name)
		}
	}
	return absent
}
