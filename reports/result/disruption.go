package result

// The stages of policies, gateways, Windows' own kinds of pod, and restarts.
const (
	StagePolicy     Stage = "policy"
	StageGateway    Stage = "gateway"
	StageWorkloads  Stage = "workloads"
	StageDisruption Stage = "disruption"
	// StageControl holds the specs on Kubernetes' own framework, which only the Ginkgo suite runs.
	StageControl Stage = "control"
)

// The checks of StagePolicy.
const (
	CheckIngressDeny      Check = "ingress-deny"
	CheckIngressPod       Check = "ingress-pod"
	CheckIngressNamespace Check = "ingress-namespace"
	CheckIngressPort      Check = "ingress-port"
	CheckIngressCIDR      Check = "ingress-cidr"
	CheckEgressDeny       Check = "egress-deny"
	CheckEgressPod        Check = "egress-pod"
	CheckEgressNamespace  Check = "egress-namespace"
	CheckEgressPort       Check = "egress-port"
	CheckEgressCIDR       Check = "egress-cidr"
)

// CheckTLS belongs to StageIngress, and CheckHTTPRoute to StageGateway.
const (
	CheckTLS       Check = "tls"
	CheckHTTPRoute Check = "http-route"
)

// The checks of StageWorkloads.
const (
	CheckHostProcess Check = "host-process"
	CheckHyperV      Check = "hyper-v"
	CheckGMSA        Check = "gmsa"
)

// The checks of StageDisruption.
const (
	CheckDuring           Check = "during"
	CheckRestartKubeProxy Check = "restart-kube-proxy"
	CheckRestartCNI       Check = "restart-cni"
	CheckRestartNode      Check = "restart-node"
	CheckRestartHNS       Check = "restart-hns"
)

// NotDenied is the outcome of a path that works although a policy forbids it.
const NotDenied Outcome = "not-denied"

// MetricConnectionsCut counts the held connections that did not survive a disruption.
const MetricConnectionsCut = "connections-cut"

// Outage is what a disruption did to a path.
type Outage struct {
	// Seconds is the longest time for which no new connection could be made.
	Seconds float64 `json:"seconds"`
	// ConnectionCut is true if the connection that was held open did not survive.
	ConnectionCut bool `json:"connectionCut"`
}
