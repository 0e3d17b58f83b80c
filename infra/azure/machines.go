package azure

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/netip"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/guest"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/ledger"
	"github.com/hybrid-e2e/hybrid-e2e/infra/windowsnode"
	"github.com/hybrid-e2e/hybrid-e2e/internal/retry"
)

// windowsUser is the administrator. Azure does not allow the name Administrator.
const windowsUser = "hybrid"

type vm struct {
	config.AzureVM
	name    string
	address netip.Addr
	windows bool
}

func (p *platform) windowsVMs() []vm {
	vms := make([]vm, p.cfg.Windows.Workers)
	for i := range vms {
		vms[i] = vm{p.cfg.Azure.Windows, p.cfg.WindowsName(i), p.cfg.Network.WindowsAddress(i), true}
	}
	return vms
}

func (p *platform) linuxVM() vm {
	return vm{p.cfg.Azure.Linux, "linux", p.cfg.Network.LinuxHost(), false}
}

func (p *platform) allVMs() []vm { return append([]vm{p.linuxVM()}, p.windowsVMs()...) }

func (v vm) resource() ledger.Resource { return ledger.Resource{Kind: "virtual machine", Name: v.name} }

// image splits the URN, whose form the configuration has checked.
func (v vm) image() *armcompute.ImageReference {
	parts := strings.Split(v.Image, ":")
	return &armcompute.ImageReference{Publisher: &parts[0], Offer: &parts[1], SKU: &parts[2], Version: &parts[3]}
}

func (p *platform) diskName(v vm) string { return v.name + "-" + p.book.ID() }

func (p *platform) machineStep(v vm) ledger.Step {
	return p.step("vm/"+v.name, fmt.Sprintf("Create the VM %s at %s (%s, %s)", v.name, v.address, v.Size, v.Image),
		func(ctx context.Context, s *session) error { return p.putMachine(ctx, s, v) },
		ledger.Resource{Kind: "network interface", Name: v.name}, ledger.Resource{Kind: "disk", Name: p.diskName(v)}, v.resource())
}

func (p *platform) putMachine(ctx context.Context, s *session, v vm) error {
	if ready, err := p.settleMachine(ctx, s, v); ready || err != nil {
		return err
	}
	if err := p.putInterface(ctx, s, v); err != nil {
		return err
	}
	machine, err := p.describeMachine(v)
	if err != nil {
		return err
	}
	return complete(ctx, s, func() (*runtime.Poller[armcompute.VirtualMachinesClientCreateOrUpdateResponse], error) {
		return s.machines.BeginCreateOrUpdate(ctx, p.group(), v.name, machine, nil)
	})
}

// settleMachine deals with what an earlier run left. It waits for a VM that is being made, and removes one
// that failed, since Azure provisions a VM's system only once.
func (p *platform) settleMachine(ctx context.Context, s *session, v vm) (ready bool, err error) {
	var state string
	err = retry.Until(ctx, s.pause, func() error {
		found, err := s.machines.Get(ctx, p.group(), v.name, nil)
		state = value(value(found.Properties).ProvisioningState)
		if err != nil || state == "Succeeded" || state == "Failed" {
			return retry.Permanent(unlessAbsent(err))
		}
		return fmt.Errorf("the VM is in the state %q", state)
	})
	if err != nil || state != "Failed" {
		return state == "Succeeded", err
	}
	return false, complete(ctx, s, func() (*runtime.Poller[armcompute.VirtualMachinesClientDeleteResponse], error) {
		return s.machines.BeginDelete(ctx, p.group(), v.name, nil)
	})
}

func (p *platform) describeMachine(v vm) (armcompute.VirtualMachine, error) {
	profile := p.linuxProfile
	if v.windows {
		profile = p.windowsProfile
	}
	system, err := profile()
	if err != nil {
		return armcompute.VirtualMachine{}, err
	}
	system.ComputerName = &v.name
	properties := &armcompute.VirtualMachineProperties{
		OSProfile:       system,
		HardwareProfile: &armcompute.HardwareProfile{VMSize: new(armcompute.VirtualMachineSizeTypes(v.Size))},
		NetworkProfile: &armcompute.NetworkProfile{
			NetworkInterfaces: []*armcompute.NetworkInterfaceReference{{ID: p.networkID("networkInterfaces", v.name)}},
		},
		StorageProfile: &armcompute.StorageProfile{
			ImageReference: v.image(),
			OSDisk: &armcompute.OSDisk{
				Name:         new(p.diskName(v)),
				DiskSizeGB:   new(int32(v.DiskGiB)),
				Caching:      new(armcompute.CachingTypesReadWrite),
				CreateOption: new(armcompute.DiskCreateOptionTypesFromImage),
				DeleteOption: new(armcompute.DiskDeleteOptionTypesDelete),
				ManagedDisk:  &armcompute.ManagedDiskParameters{StorageAccountType: new(armcompute.StorageAccountTypesPremiumLRS)},
			},
		},
		// This gives the portal's serial console, the only way into a VM whose network is broken.
		DiagnosticsProfile: &armcompute.DiagnosticsProfile{BootDiagnostics: &armcompute.BootDiagnostics{Enabled: new(true)}},
	}
	if v.windows && windowsnode.NeedsTestSigning(p.cfg) {
		properties.SecurityProfile = &armcompute.SecurityProfile{
			SecurityType: new(armcompute.SecurityTypesTrustedLaunch),
			UefiSettings: &armcompute.UefiSettings{SecureBootEnabled: new(false), VTpmEnabled: new(true)},
		}
	}
	return armcompute.VirtualMachine{Location: &p.cfg.Azure.Location, Tags: p.tags(), Properties: properties}, nil
}

func (p *platform) linuxProfile() (*armcompute.OSProfile, error) {
	key, err := guest.AuthorizedKey(p.book)
	if err != nil {
		return nil, err
	}
	userData, err := guest.CloudConfig(p.book)
	if err != nil {
		return nil, err
	}
	return &armcompute.OSProfile{
		AdminUsername: new(guest.LinuxUser),
		// Unlike user data, custom data cannot be read back through the API or the metadata service.
		CustomData: new(base64.StdEncoding.EncodeToString(userData)),
		LinuxConfiguration: &armcompute.LinuxConfiguration{
			DisablePasswordAuthentication: new(true),
			SSH: &armcompute.SSHConfiguration{
				PublicKeys: []*armcompute.SSHPublicKey{{Path: new("/home/" + guest.LinuxUser + "/.ssh/authorized_keys"), KeyData: &key}},
			},
		},
	}, nil
}

func (p *platform) windowsProfile() (*armcompute.OSProfile, error) {
	password, err := guest.WindowsPassword(p.book)
	if err != nil {
		return nil, err
	}
	return &armcompute.OSProfile{
		AdminUsername: new(windowsUser),
		AdminPassword: &password,
		WindowsConfiguration: &armcompute.WindowsConfiguration{
			ProvisionVMAgent:       new(true),
			EnableAutomaticUpdates: new(false),
			PatchSettings:          &armcompute.PatchSettings{PatchMode: new(armcompute.WindowsVMGuestPatchModeManual)},
		},
	}, nil
}
