package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// The features, as --feature and --require spell them.
const (
	FeatureDSR           = cluster.FeatureDSR
	FeatureDualStack     = "dual-stack"
	FeatureNetworkPolicy = "network-policy"
	FeatureHostPort      = "host-port"
	FeatureInternalLocal = "internal-traffic-policy"
	FeatureAddressReuse  = "address-reuse"
)

// Feature is something that a cluster may have, and that its API does not show for certain.
type Feature struct {
	Name string
	// Means says what it is to have the feature, and Undeclared what a run does if nobody says.
	Means, Undeclared string
}

// KnownFeatures lists what can be declared.
var KnownFeatures = []Feature{
	{FeatureDSR, "kube-proxy on Windows runs with --enable-dsr", "observed, from the address that a backend sees"},
	{FeatureDualStack, "pods and Services get an address of each family", "present if pods have both"},
	{FeatureNetworkPolicy, "an engine enforces NetworkPolicy", "present if a known engine runs"},
	{cluster.FeatureWindowsPolicy, "that engine also enforces it on Windows", "present with Calico or Antrea, or if network-policy is declared"},
	{cluster.FeatureWindowsDNSConfig, "the CNI gives a Windows pod its dnsConfig", "present, unless the platform lacks it"},
	{cluster.FeatureWindowsHealthPort, "the firewall of Windows admits a Service's health check port", "present, unless the platform lacks it"},
	{cluster.FeatureBalancerHairpin, "a load balancer serves a client on the node of its backend", "present, unless the platform lacks it"},
	{FeatureHostPort, "the CNI maps host ports", "present on Linux, not tried on Windows"},
	{FeatureInternalLocal, "kube-proxy honours internalTrafficPolicy Local", "present on Linux, not tried on Windows"},
	{FeatureAddressReuse, "the IPAM gives out a freed address again within 512 pods, which a run may then start", "present if it does so within 8"},
}

// FeatureNames returns the names of KnownFeatures.
func FeatureNames() []string {
	var names []string
	for _, feature := range KnownFeatures {
		names = append(names, feature.Name)
	}
	return names
}

// Features holds those that were declared present or absent.
type Features map[string]bool

// Validate refuses a name that is not known.
func (f Features) Validate() error {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if !slices.Contains(FeatureNames(), name) {
			return fmt.Errorf("there is no feature %q: choose among %s", name, strings.Join(FeatureNames(), ", "))
		}
	}
	return nil
}

// Over returns these declarations, and those of defaults on which they are silent.
func (f Features) Over(defaults map[string]bool) Features {
	merged := Features{}
	maps.Copy(merged, defaults)
	maps.Copy(merged, f)
	return merged
}

// NeedFeature follows the declaration, or else the platform. Without either it asks undetected,
// which returns why the feature seems absent, or "".
func NeedFeature(name string, undetected func(*Env) string) Need {
	return Need{name, result.SkipLacking, func(env *Env) string {
		if present, declared := env.Features[name]; declared {
			return Unless(present, "the feature "+name+" is declared absent")
		}
		platform := env.Platform
		if slices.Contains(platform.Has, name) {
			return ""
		}
		reason := undetected(env)
		if lack := platform.Lacks[name]; lack != "" {
			reason = "the platform is " + platform.Name + ", and " + lack
		}
		if reason != "" {
			return fmt.Sprintf("%s: if the cluster has it, pass --feature %s=true", reason, name)
		}
		return ""
	}}
}

// AssumePresent is for a feature that is tried unless it is declared absent.
func AssumePresent(*Env) string { return "" }

// OnWindows returns the need if the system is Windows.
func OnWindows(os result.OS, need Need) []Need {
	if os != result.Windows {
		return nil
	}
	return []Need{need}
}
