// Package docker describes the Docker engine that runs kind's nodes.
package docker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/hybrid-e2e/hybrid-e2e/infra"
	"github.com/hybrid-e2e/hybrid-e2e/infra/internal/remote"
)

// The kinds of resource that a cluster has in an engine. Records hold these names.
const (
	NetworkKind = "Docker network"
	ClusterKind = "kind cluster"
)

// ClusterLabel is on each of kind's containers, with the name of its cluster.
const ClusterLabel = "io.x-k8s.kind.cluster"

// Engine is what `docker info` says.
type Engine struct {
	Name            string
	ServerVersion   string
	ServerErrors    []string
	OperatingSystem string
	KernelVersion   string
	Architecture    string
	SecurityOptions []string
	FirewallBackend struct{ Driver string }
}

// Inspect asks the engine of a machine.
func Inspect(ctx context.Context, host remote.Machine) (Engine, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var found Engine
	out, err := host.Run(ctx, remote.Cmd("docker", "info", "--format", "{{json .}}"))
	malformed := json.Unmarshal(out, &found)
	var failed *remote.Error
	switch {
	case len(found.ServerErrors) > 0:
		return found, errors.New(strings.Join(found.ServerErrors, "; "))
	case errors.As(err, &failed):
		// Without an engine, the client still prints pages of empty JSON.
		failed.Output = strings.TrimSpace(failed.Output[strings.LastIndex(failed.Output, "}")+1:])
		return found, failed
	case malformed != nil || found.ServerVersion == "":
		return found, fmt.Errorf("`docker info` does not describe a Docker engine: %.200s", out)
	}
	return found, nil
}

// DropsDirectTraffic is true of engines that drop packets to a container's address before DOCKER-USER sees them.
func (e Engine) DropsDirectTraffic() bool {
	release, err := version.ParseGeneric(e.ServerVersion)
	return err != nil || release.Major() >= 28
}

// GoArch is the engine's architecture as release archives spell it.
func (e Engine) GoArch() string {
	return strings.NewReplacer("x86_64", "amd64", "aarch64", "arm64").Replace(e.Architecture)
}

// Problems lists why other machines could not reach this engine's containers.
func (e Engine) Problems(hostname string) []infra.Problem {
	const useVM = "Use Docker Engine on a Linux machine, or --provider hyperv or azure, which need no Docker here."
	switch {
	case strings.Contains(e.OperatingSystem, "Docker Desktop"):
		return []infra.Problem{{What: "Docker Desktop keeps its containers in a VM behind NAT, out of a Windows node's reach", Fix: useVM}}
	case strings.Contains(strings.ToLower(e.KernelVersion), "microsoft"):
		return []infra.Problem{{What: "WSL 2 keeps its containers behind NAT, out of a Windows node's reach", Fix: useVM}}
	case slices.Contains(e.SecurityOptions, "name=rootless"):
		return []infra.Problem{{What: "rootless Docker keeps its containers in a private network, out of a Windows node's reach", Fix: "Use the system's engine: docker context use default"}}
	case e.Name != hostname:
		return []infra.Problem{{What: fmt.Sprintf("the Docker engine runs on %s, not on this machine, %s", e.Name, hostname), Fix: "Run hybrid-e2e there, or unset DOCKER_HOST and DOCKER_CONTEXT."}}
	case strings.HasPrefix(e.FirewallBackend.Driver, "nftables"):
		return []infra.Problem{{What: "Docker's nftables backend has no DOCKER-USER chain", Fix: `Set "firewall-backend": "iptables" in /etc/docker/daemon.json, and restart Docker.`}}
	}
	return nil
}
