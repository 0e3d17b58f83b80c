# What each fault does to the Services, churn, paths and DNS of the extended profile, in the form of ../faults.yaml.
# A run has only the specs that fail, the sibling and their prerequisites, so the fault may break others too.

service-settings-reset:
  fails: ["service (session-affinity|internal-local|external-local|several-ports|external-name|mixed-backends) .*"]
  sibling: service shared-backend windows>windows
cni-config-bare:
  fails: ["service (hairpin|host-port) .*", path dual-stack linux>linux]
  sibling: service several-ports windows>windows
pod-dns-settings-reset:
  fails: ["dns (dns-config|statefulset) .*"]
  sibling: dns srv windows>windows
source-masqueraded:
  fails: ["service client-address .*"]
  sibling: service external-local outside>windows
service-rules-stale:
  fails: ["service (shared-backend|no-backends|recreate) .*", "churn (scale|rolling-update|udp-replace) .*"]
  sibling: service nodeport-equals-port windows>windows
reused-address-dead:
  fails: ["churn address-reuse .*"]
  sibling: churn scale windows>windows
few-addresses-left:
  fails: ["churn sandbox-burst .*"]
  sibling: churn scale windows>windows
service-rules-run-out:
  fails: ["churn many-services "]
  sibling: service shared-backend windows>windows
  nodes: [windows-1]
host-firewall-strict:
  fails: ["path (pod-to-node|node-to-pod) .*", "service health-check-port .*"]
  sibling: path egress windows>
transit-firewall-strict:
  fails: ["path (egress|path-mtu) .*", "dns (srv|tcp-fallback) .*", "service nodeport-equals-port .*"]
  sibling: path pod-to-node windows>windows
long-connections-reset:
  fails: ["path (latency|throughput) .*windows.*"]
  sibling: path throughput linux>linux
  nodes: [windows-1]
long-connections-reset-linux:
  fails: ["path (latency|throughput) (linux>linux|within linux)"]
  sibling: path throughput windows>windows
  nodes: [linux-2]
