// Package infra defines what a provider of clusters is. Each provider is a package below it.
package infra

import (
	"context"
)

// Provider gives a cluster to test.
type Provider interface {
	// Up returns the provider's cluster, and makes or completes it first if need be.
	Up(ctx context.Context) (*Cluster, error)
	// Down removes all that Up made, even after a crash, and nothing else.
	Down(ctx context.Context) error
}

// Cluster is the way into a provider's cluster.
type Cluster struct {
	// Kubeconfig is a file that works from this machine. If empty, it is found as kubectl finds it.
	Kubeconfig string
	// Context overrides the kubeconfig's current context.
	Context string
	// Created is true if this call of Up made the cluster, so that a run removes it afterwards.
	Created bool
	Hints   Hints
	// Close, if set, ends the tunnels that Kubeconfig relies on. The cluster stays.
	Close func() error
}

// Hints are what a provider knows about testing its cluster. The user's flags override them.
type Hints struct {
	// Outside is a command that runs the arguments appended to it on a host outside the cluster.
	// If empty, this machine is that host.
	Outside []string `json:"outside,omitempty"`
	// OutsideIsShell is true if Outside joins its arguments into one shell line, as ssh does.
	OutsideIsShell bool `json:"outsideIsShell,omitempty"`
	// Routed promises that the outside host has a route to node and load balancer addresses.
	Routed bool `json:"routed,omitempty"`
	// HostNetwork allows pods in the network of Linux nodes.
	HostNetwork bool `json:"hostNetwork,omitempty"`
	// HostProcess allows the HostProcess spec of the extended profile.
	HostProcess bool `json:"hostProcess,omitempty"`
	// Features declares features present or absent, as --feature does.
	Features map[string]bool `json:"features,omitempty"`
	// EgressTarget is a HOST:PORT beyond the cluster that accepts TCP from pods.
	EgressTarget string `json:"egressTarget,omitempty"`
	// RestartNode is a command that restarts the node whose name is appended to it.
	RestartNode []string `json:"restartNode,omitempty"`
	// Waits names a preset of waits: "lab", or empty for real nodes.
	Waits string `json:"waits,omitempty"`
}
