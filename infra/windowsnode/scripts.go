package windowsnode

import (
	"embed"
	"net/netip"

	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/powershell"
)

//go:embed scripts
var scripts embed.FS

type none = powershell.None

func load[P, R any](name string) powershell.Script[P, R] {
	return powershell.Load[P, R](scripts, "scripts/"+name+".ps1", "scripts/common.ps1")
}

var (
	getMachine          = load[none, machine]("Get-Machine")
	installFeatures     = load[features, restartNeed]("Install-Features")
	restartMachine      = load[none, none]("Restart-Machine")
	installContainerd   = load[containerd, none]("Install-Containerd")
	installKubelet      = load[kubelet, none]("Install-Kubelet")
	openFirewall        = load[firewall, none]("Open-Firewall")
	connectControlPlane = load[controlPlane, none]("Connect-ControlPlane")
	joinCluster         = load[membership, none]("Join-Cluster")
	saveImage           = load[struct{ Image string }, none]("Save-Image")
	getLog              = load[none, map[string][]string]("Get-Log")
	resetNode           = load[struct{ CriSocket string }, none]("Reset-Node")
)

// The fields of these types are the parameters and results of the scripts, which explain them.
type (
	machine struct {
		Caption            string
		Build, Revision    int
		Server             bool
		BootTime           string
		Addresses, Primary []string
		ForeignKubelet     bool
	}
	features struct {
		OpenVSwitch bool
		Overrides   []override `json:",omitempty"`
	}
	override struct {
		ID    string
		Value int
	}
	restartNeed struct {
		Restart  bool
		BootTime string
	}
	containerd struct {
		URL     string
		Config  string
		Mirrors []mirror `json:",omitempty"`
	}
	mirror struct {
		Folder, Text string
	}
	kubelet struct {
		BaseURL string
		Flags   []string
	}
	firewall struct {
		Sources []string
		TurnOff bool
	}
	controlPlane struct {
		NodeAddress netip.Addr
		Name        string
		Address     netip.Addr
		Port        int
		Destination netip.Prefix
		Gateway     netip.Addr
	}
	membership struct {
		CACertHash, Config, CriSocket string
	}
)
