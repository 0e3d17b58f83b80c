// Package layout says what a lab consists of: its nodes, addresses and files.
package layout

import (
	"fmt"
	"net/netip"
	"strconv"
)

// The lab's addresses. The underlay is in the range set aside for benchmarks, which no real network routes.
const (
	ControlPlaneIP = "198.18.0.1"
	OutsideIP      = "198.18.0.2"
	UnderlayBits   = 24
	BalancerPool   = "198.18.0.200-198.18.0.250"
	PodCIDR        = "10.244.0.0/16"
	ServiceCIDR    = "10.96.0.0/16"
	APIServiceIP   = "10.96.0.1"
	DNSServiceIP   = "10.96.0.10"

	APIPort      = "6443"
	APIServer    = ControlPlaneIP + ":" + APIPort
	StandInProxy = ControlPlaneIP + ":6444"
	Registry     = ControlPlaneIP + ":5000"
	EgressTarget = OutsideIP + ":9"
)

// The hosts that are not nodes.
const (
	Outside      = "outside"
	ControlPlane = "control-plane"
)

// MaxNodes is the size of the largest lab.
const MaxNodes = 24

// Shape is what may differ between labs.
type Shape struct {
	Linux   int `json:"linux"`
	Windows int `json:"windows"`
	// One of the versions is set.
	FlannelVersion string `json:"flannelVersion,omitempty"`
	CalicoVersion  string `json:"calicoVersion,omitempty"`
}

// HasCalico tells whether Calico takes the place of Flannel and of kube-router's policy engine.
func (s Shape) HasCalico() bool { return s.CalicoVersion != "" }

// CNI names the CNI and its version.
func (s Shape) CNI() string {
	if s.HasCalico() {
		return "Calico " + s.CalicoVersion
	}
	return "Flannel " + s.FlannelVersion
}

// Node is one node of a lab.
type Node struct {
	Name    string
	Address netip.Addr
	// Release is the Windows that a stand-in poses as. It is nil for a Linux node.
	Release *Release
}

// Release is a Windows Server release at a cumulative update with no known network defect.
type Release struct {
	Year, Build, Revision int
}

// Releases are dealt to the stand-ins in turn, so that a lab has mixed builds.
var Releases = []Release{{2022, 20348, 4294}, {2019, 17763, 7919}, {2025, 26100, 6899}}

// Version is the value of the windows-build label.
func (r Release) Version() string { return "10.0." + strconv.Itoa(r.Build) }

// Validate refuses a shape that the lab cannot take.
func (s Shape) Validate() error {
	switch {
	case s.Linux < 1:
		return fmt.Errorf("the lab needs at least 1 Linux node for its add-ons, not %d", s.Linux)
	case s.Windows < 0:
		return fmt.Errorf("the lab cannot have %d Windows nodes", s.Windows)
	case s.Linux > MaxNodes || s.Windows > MaxNodes-s.Linux:
		return fmt.Errorf("the lab holds at most %d nodes, not %d Linux and %d Windows", MaxNodes, s.Linux, s.Windows)
	}
	return nil
}

// Nodes returns the Linux nodes, then the stand-ins.
func (s Shape) Nodes() []Node {
	var nodes []Node
	for i := range s.Linux {
		nodes = append(nodes, Node{Name: fmt.Sprintf("linux-%d", i+1), Address: underlay(11 + i)})
	}
	for i := range s.Windows {
		nodes = append(nodes, Node{Name: fmt.Sprintf("windows-%d", i+1), Address: underlay(101 + i), Release: &Releases[i%len(Releases)]})
	}
	return nodes
}

// Node returns the node of that name.
func (s Shape) Node(name string) (Node, bool) {
	for _, node := range s.Nodes() {
		if node.Name == name {
			return node, true
		}
	}
	return Node{}, false
}

// NodeAt returns the node that has the address of a connection's far end.
func (s Shape) NodeAt(remote string) (Node, bool) {
	from, err := netip.ParseAddrPort(remote)
	for _, node := range s.Nodes() {
		if err == nil && node.Address == from.Addr() {
			return node, true
		}
	}
	return Node{}, false
}

func underlay(host int) netip.Addr { return netip.AddrFrom4([4]byte{198, 18, 0, byte(host)}) }
