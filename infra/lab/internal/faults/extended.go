package faults

import (
	"slices"
	"strings"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
)

var everyNode = selection{"linux", "windows"}

// shownBy marks faults that a run finds only with that profile.
func shownBy(profile string, faults ...Fault) []Fault {
	for i := range faults {
		faults[i].Profile = profile
	}
	return faults
}

// ofExtendedProfile break what comes after the first request. Most break several kinds of spec, since each costs a run to test.
func ofExtendedProfile() []Fault {
	return shownBy("extended", slices.Concat(ofSettings(), ofChurn(), ofOtherPaths())...)
}

func ofSettings() []Fault {
	return []Fault{{
		Name:     "service-settings-reset",
		Summary:  "a policy takes affinity, traffic policies and target ports from Services, gives each one system, and redirects ExternalNames",
		Findings: []string{"session-affinity-fails"},
		steps: []step{policy("services", hasRole("passing"), strings.Join([]string{
			set("/spec/sessionAffinity", `'None'`),
			set("/spec/internalTrafficPolicy", `'Cluster'`),
			set("/spec/externalTrafficPolicy", `object.spec.type == 'NodePort' ? 'Cluster' : ''`),
			set("/spec/ports/0/targetPort", `8082`),
			set("/spec/externalName", `object.spec.type == 'ExternalName' ? 'gateway.cluster.local' : ''`),
			set("/spec/selector", `!has(object.spec.selector) ? {} : 'hybrid-e2e/pooled' in object.spec.selector && !('hybrid-e2e/os' in object.spec.selector) ? `+
				`{'hybrid-e2e/role': 'backend', 'hybrid-e2e/os': 'linux'} : object.spec.selector`),
		}, ", "))},
	}, {
		Name:     "cni-config-bare",
		Summary:  "the nodes' CNI configuration has no hairpin mode, no port mapping and no IPv6 range",
		Findings: []string{"hairpin-fails"},
		steps:    []step{cniConfig(everyNode, bridgeWith(`{"type": "host-local", "subnet": "{{.PodCIDR .Node}}"}`))},
	}, {
		Name:     "pod-dns-settings-reset",
		Summary:  "a policy takes dnsConfig and the subdomain from pods",
		Findings: []string{"dns-record-fails"},
		steps: []step{policy("pods", "true", strings.Join([]string{
			set("/spec/dnsPolicy", `'ClusterFirst'`), set("/spec/dnsConfig", `{'searches': ['corp.example']}`), set("/spec/subdomain", `''`),
		}, ", "))},
	}, {
		Name:     "source-masqueraded",
		Summary:  "every node masquerades what it passes to its pods from elsewhere",
		Findings: []string{"traffic-policy-not-honoured"},
		steps:    []step{nftables(everyNode, "chain translate {\ntype nat hook postrouting priority srcnat - 10\n"+`oifname "cni0" iifname != "cni0" masquerade`+"\n}")},
	}}
}

func ofChurn() []Fault {
	return []Fault{{
		Name:     "service-rules-stale",
		Summary:  "every node keeps sending a ClusterIP to the first backend that it had",
		Findings: []string{"service-misses-change"},
		steps:    []step{nftables(everyNode, file("first-backend.nft"))},
	}, {
		Name:     "reused-address-dead",
		Summary:  "each node has six addresses for new pods, and drops the packets of a pod that has an earlier pod's address",
		Findings: []string{"reused-address-fails"},
		steps:    []step{sixAddresses(), nftables(everyNode, file("first-owner.nft"))},
	}, {
		Name:     "few-addresses-left",
		Summary:  "each node has only six addresses for new pods",
		Findings: []string{"ipam-exhausted"},
		steps:    []step{sixAddresses()},
	}, {
		Name:     "service-rules-run-out",
		Summary:  "windows-1 can serve only 60 ClusterIPs",
		Findings: []string{"many-services-fail"},
		needs:    windows1, steps: []step{nftables(windows1, file("sixty-services.nft"))},
	}}
}

func ofOtherPaths() []Fault {
	const (
		// The first letter of a query's name follows the UDP and DNS headers, and a length.
		underscoreQuery = "udp dport 53 @th,168,8 0x5f "
	)
	return []Fault{{
		Name:     "host-firewall-strict",
		Summary:  "the nodes' own firewalls admit no connection from a pod, and allow none to a pod's port 8080",
		Findings: []string{"health-check-port-fails"},
		steps: []step{nftables(everyNode, strings.Join([]string{
			"chain inward {", "type filter hook " + toNode, "ip saddr != " + layout.ControlPlaneIP + " tcp dport { 10250, 30000-32767 } iifname != lo " + opening + "drop", "}",
			"chain outward {", "type filter hook " + fromNode, "ip daddr " + layout.PodCIDR + " tcp dport 8080 drop", "}",
		}, "\n"))},
	}, {
		Name:     "transit-firewall-strict",
		Summary:  "every node drops its pods' egress, large datagrams, SRV queries, DNS over TCP, and high ports of ClusterIPs",
		Findings: []string{"dns-record-fails"},
		steps: []step{firewall(everyNode, arriving, strings.Join([]string{
			fromPods + "ip daddr " + layout.OutsideIP + " " + opening + "drop",
			fromPods + "udp length > 1300 drop",
			fromPods + underscoreQuery + "drop",
			fromPods + "tcp dport 53 drop",
			fromPods + "ip daddr " + layout.ServiceCIDR + " tcp dport 30000-32767 drop",
		}, "\n"))},
	}, {
		Name:     "long-connections-reset",
		Summary:  "windows-1 resets a connection between pods after 1 MB, or after 20 small packets",
		Findings: []string{"long-connections-fail"},
		needs:    windows1, steps: []step{firewall(windows1, forwarded, resetLongConnections)},
	}, {
		Name:     "long-connections-reset-linux",
		Summary:  "linux-2 resets a connection between pods after 1 MB, or after 20 small packets",
		Findings: []string{"long-connections-fail"},
		needs:    linux2, steps: []step{firewall(linux2, forwarded, resetLongConnections)},
	}}
}

const resetLongConnections = `tcp dport 8080 ct bytes > 1000000 reject with tcp reset
tcp dport 8080 ct original packets > 20 ct avgpkt < 300 reject with tcp reset`

func sixAddresses() step {
	return cniConfig(everyNode,
		bridgeWith(`{"type": "host-local", "subnet": "{{.PodCIDR .Node}}", "rangeStart": "{{.PodNet}}.249", "rangeEnd": "{{.PodNet}}.254"}`))
}
