package azure

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
)

// The names within the cluster's group.
const (
	networkName         = "network"
	linuxSubnetName     = "linux"
	windowsSubnetName   = "windows"
	securityGroupName   = "ssh-from-caller"
	routeTableName      = "to-kind"
	natGatewayName      = "outbound"
	outboundAddressName = "outbound"
	sshAddressName      = "ssh"
)

func (p *platform) networkSteps() []ledger.Step {
	plan := p.cfg.Network
	firewall := p.step("security-group", "Open SSH to the caller alone", p.putSecurityGroup, ledger.Resource{Kind: "network security group", Name: securityGroupName})
	// The caller's address may have changed since the last up.
	firewall.Always = true
	return []ledger.Step{
		{Name: "Create the parts of the network", Parallel: []ledger.Step{
			firewall,
			p.step("route-table", fmt.Sprintf("Route %s through the Linux VM", plan.Kind), p.putRouteTable, ledger.Resource{Kind: "route table", Name: routeTableName}),
			p.step("ssh-address", "Create the Linux VM's public address",
				func(ctx context.Context, s *session) error { return p.putAddress(ctx, s, sshAddressName) },
				ledger.Resource{Kind: "public IP address", Name: sshAddressName}),
			p.step("nat-gateway", "Create the way out to the internet", p.putNATGateway,
				ledger.Resource{Kind: "public IP address", Name: outboundAddressName}, ledger.Resource{Kind: "NAT gateway", Name: natGatewayName}),
		}},
		p.step("network", fmt.Sprintf("Create the network %s, with subnets %s and %s", plan.Underlay, plan.Linux, plan.Windows), p.putNetwork,
			ledger.Resource{Kind: "virtual network", Name: networkName}),
	}
}

// putSecurityGroup adds one rule to Azure's default ones, which pass all that is inside the network and nothing from outside.
func (p *platform) putSecurityGroup(ctx context.Context, s *session) error {
	caller, err := p.caller(ctx)
	if err != nil {
		return err
	}
	ssh := &armnetwork.SecurityRule{Name: new("ssh"), Properties: &armnetwork.SecurityRulePropertiesFormat{
		Priority:                 new(int32(100)),
		Direction:                new(armnetwork.SecurityRuleDirectionInbound),
		Access:                   new(armnetwork.SecurityRuleAccessAllow),
		Protocol:                 new(armnetwork.SecurityRuleProtocolTCP),
		SourceAddressPrefix:      new(caller.String()),
		SourcePortRange:          new("*"),
		DestinationAddressPrefix: new(p.cfg.Network.LinuxHost().String()),
		DestinationPortRange:     new("22"),
	}}
	return complete(ctx, s, func() (*runtime.Poller[armnetwork.SecurityGroupsClientCreateOrUpdateResponse], error) {
		return s.securityGroups.BeginCreateOrUpdate(ctx, p.group(), securityGroupName, armnetwork.SecurityGroup{
			Location: &p.cfg.Azure.Location, Tags: p.tags(),
			Properties: &armnetwork.SecurityGroupPropertiesFormat{SecurityRules: []*armnetwork.SecurityRule{ssh}},
		}, nil)
	})
}

func (p *platform) putRouteTable(ctx context.Context, s *session) error {
	route := &armnetwork.Route{Name: new("kind"), Properties: &armnetwork.RoutePropertiesFormat{
		AddressPrefix:    new(p.cfg.Network.Kind.String()),
		NextHopType:      new(armnetwork.RouteNextHopTypeVirtualAppliance),
		NextHopIPAddress: new(p.cfg.Network.LinuxHost().String()),
	}}
	return complete(ctx, s, func() (*runtime.Poller[armnetwork.RouteTablesClientCreateOrUpdateResponse], error) {
		return s.routeTables.BeginCreateOrUpdate(ctx, p.group(), routeTableName, armnetwork.RouteTable{
			Location: &p.cfg.Azure.Location, Tags: p.tags(),
			Properties: &armnetwork.RouteTablePropertiesFormat{Routes: []*armnetwork.Route{route}},
		}, nil)
	})
}

func (p *platform) putAddress(ctx context.Context, s *session, name string) error {
	return complete(ctx, s, func() (*runtime.Poller[armnetwork.PublicIPAddressesClientCreateOrUpdateResponse], error) {
		return s.addresses.BeginCreateOrUpdate(ctx, p.group(), name, armnetwork.PublicIPAddress{
			Location: &p.cfg.Azure.Location, Tags: p.tags(),
			SKU:        &armnetwork.PublicIPAddressSKU{Name: new(armnetwork.PublicIPAddressSKUNameStandard)},
			Properties: &armnetwork.PublicIPAddressPropertiesFormat{PublicIPAllocationMethod: new(armnetwork.IPAllocationMethodStatic)},
		}, nil)
	})
}

// putNATGateway makes the way out that new networks lack. Without one, image pulls and even Run Command's results fail.
func (p *platform) putNATGateway(ctx context.Context, s *session) error {
	if err := p.putAddress(ctx, s, outboundAddressName); err != nil {
		return err
	}
	return complete(ctx, s, func() (*runtime.Poller[armnetwork.NatGatewaysClientCreateOrUpdateResponse], error) {
		return s.natGateways.BeginCreateOrUpdate(ctx, p.group(), natGatewayName, armnetwork.NatGateway{
			Location: &p.cfg.Azure.Location, Tags: p.tags(),
			SKU: &armnetwork.NatGatewaySKU{Name: new(armnetwork.NatGatewaySKUNameStandard)},
			Properties: &armnetwork.NatGatewayPropertiesFormat{
				PublicIPAddresses: []*armnetwork.SubResource{{ID: p.networkID("publicIPAddresses", outboundAddressName)}},
			},
		}, nil)
	})
}

// putNetwork makes no subnet for kind's range, which lies behind the Linux VM.
func (p *platform) putNetwork(ctx context.Context, s *session) error {
	plan := p.cfg.Network
	linux, windows := p.subnet(linuxSubnetName, plan.Linux), p.subnet(windowsSubnetName, plan.Windows)
	windows.Properties.RouteTable = &armnetwork.RouteTable{ID: p.networkID("routeTables", routeTableName)}
	return complete(ctx, s, func() (*runtime.Poller[armnetwork.VirtualNetworksClientCreateOrUpdateResponse], error) {
		return s.networks.BeginCreateOrUpdate(ctx, p.group(), networkName, armnetwork.VirtualNetwork{
			Location: &p.cfg.Azure.Location, Tags: p.tags(),
			Properties: &armnetwork.VirtualNetworkPropertiesFormat{
				AddressSpace: &armnetwork.AddressSpace{AddressPrefixes: []*string{new(plan.Underlay.String())}},
				Subnets:      []*armnetwork.Subnet{linux, windows},
			},
		}, nil)
	})
}

func (p *platform) subnet(name string, prefix netip.Prefix) *armnetwork.Subnet {
	return &armnetwork.Subnet{Name: &name, Properties: &armnetwork.SubnetPropertiesFormat{
		AddressPrefix:         new(prefix.String()),
		DefaultOutboundAccess: new(false),
		NatGateway:            &armnetwork.SubResource{ID: p.networkID("natGateways", natGatewayName)},
		NetworkSecurityGroup:  &armnetwork.SecurityGroup{ID: p.networkID("networkSecurityGroups", securityGroupName)},
	}}
}

func (p *platform) putInterface(ctx context.Context, s *session, v vm) error {
	address := &armnetwork.InterfaceIPConfigurationPropertiesFormat{
		PrivateIPAddress:          new(v.address.String()),
		PrivateIPAllocationMethod: new(armnetwork.IPAllocationMethodStatic),
		Subnet:                    &armnetwork.Subnet{ID: p.networkID("virtualNetworks", networkName, "subnets", windowsSubnetName)},
	}
	if !v.windows {
		address.Subnet.ID = p.networkID("virtualNetworks", networkName, "subnets", linuxSubnetName)
		address.PublicIPAddress = &armnetwork.PublicIPAddress{ID: p.networkID("publicIPAddresses", sshAddressName)}
	}
	return complete(ctx, s, func() (*runtime.Poller[armnetwork.InterfacesClientCreateOrUpdateResponse], error) {
		return s.interfaces.BeginCreateOrUpdate(ctx, p.group(), v.name, armnetwork.Interface{
			Location: &p.cfg.Azure.Location, Tags: p.tags(),
			Properties: &armnetwork.InterfacePropertiesFormat{
				// Otherwise Azure drops the packets of the kind nodes behind the Linux VM.
				EnableIPForwarding: new(!v.windows),
				IPConfigurations:   []*armnetwork.InterfaceIPConfiguration{{Name: new("primary"), Properties: address}},
			},
		}, nil)
	})
}
