package hyperv

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"text/template"

	"github.com/kdomanski/iso9660"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/guest"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

var (
	//go:embed scripts/router.sh
	routerScript string
	//go:embed seeds/network-config.tmpl
	networkConfigText string

	networkConfig = template.Must(template.New("network-config").Parse(networkConfigText))
)

func (p *platform) makeLinuxDisk(ctx context.Context) error {
	dns, err := p.nameServers(ctx)
	if err != nil {
		return err
	}
	seed, err := p.seed(dns)
	if err != nil {
		return fmt.Errorf("making the cloud-init seed: %w", err)
	}
	settings := p.cfg.HyperV
	return newLinuxDisk.Do(ctx, p.host, linuxDisk{
		Path: p.diskPath(p.linuxVM()), SizeBytes: int64(settings.LinuxDiskGiB) * gibibyte,
		Image: settings.LinuxImage, Sha256: settings.LinuxImageSHA256,
		SeedPath: p.seedPath(), Seed: seed,
	})
}

// seed is the ISO image from which cloud-init's NoCloud source reads. It holds the VM's host key.
func (p *platform) seed(dns []netip.Addr) ([]byte, error) {
	userData, err := guest.CloudConfig(p.book)
	if err != nil {
		return nil, err
	}
	linux, plan := p.linuxVM(), p.cfg.Network
	var network, image bytes.Buffer
	err = networkConfig.Execute(&network, struct {
		MAC     net.HardwareAddr
		Address netip.Prefix
		Gateway netip.Addr
		DNS     []netip.Addr
	}{macAddress(linux.address), netip.PrefixFrom(linux.address, plan.Linux.Bits()), plan.Gateway(), dns})
	if err != nil {
		return nil, err
	}
	writer, err := iso9660.NewWriter()
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		writer.AddFile(bytes.NewReader(userData), "user-data"),
		writer.AddFile(strings.NewReader("instance-id: "+p.prefix()+"\nlocal-hostname: "+linux.name+"\n"), "meta-data"),
		writer.AddFile(&network, "network-config"),
		writer.WriteTo(&image, "CIDATA"),
		writer.Cleanup(),
	)
	return image.Bytes(), err
}

func (p *platform) routerStep() ledger.Step {
	return ledger.Step{
		Name: "Make the Linux VM the Windows VMs' DHCP server and gateway",
		// None of it outlasts a restart of the VM.
		Always: true,
		Run: p.limited(func(ctx context.Context) error {
			dns, err := p.nameServers(ctx)
			if err != nil {
				return err
			}
			ranges := []string{p.cfg.Network.Linux.String(), p.cfg.Network.Underlay.String()}
			return p.onLinux(ctx, remote.Script(routerScript, append(ranges, p.dhcpOptions(dns)...)...))
		}),
	}
}

// dhcpOptions make dnsmasq serve no DNS, and leases only to the cluster's own VMs.
func (p *platform) dhcpOptions(dns []netip.Addr) []string {
	plan := p.cfg.Network
	servers := make([]string, len(dns))
	for i, server := range dns {
		servers[i] = server.String()
	}
	options := []string{
		"--conf-file=/dev/null", "--port=0", "--interface=eth0", "--dhcp-authoritative",
		fmt.Sprintf("--dhcp-range=%s,static,%s,infinite", plan.Linux.Addr(), net.IP(net.CIDRMask(plan.Linux.Bits(), 32))),
		"--dhcp-option=option:router," + plan.LinuxHost().String(),
		"--dhcp-option=option:dns-server," + strings.Join(servers, ","),
	}
	for _, v := range p.windowsVMs() {
		options = append(options, fmt.Sprintf("--dhcp-host=%s,%s", macAddress(v.address), v.address))
	}
	return options
}

// overSSH waits until the Linux VM has started, and runs a command there.
func (p *platform) overSSH(ctx context.Context, command remote.Command) error {
	linux, err := guest.Login(p.book, p.cfg.Network.LinuxHost().String())
	if err != nil {
		return err
	}
	defer linux.Close()
	booting, cancel := context.WithTimeout(ctx, p.waits.Boot)
	defer cancel()
	err = retry.Until(booting, p.waits.Poll, func() error {
		_, err := linux.Run(booting, remote.AsRoot("true"))
		return err
	})
	if err != nil {
		return fmt.Errorf("waiting for SSH on the Linux VM, whose console `vmconnect localhost %s` shows: %w", p.vmName(p.linuxVM()), err)
	}
	_, err = linux.Run(ctx, command)
	return err
}
