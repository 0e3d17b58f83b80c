package runflags

import (
	"github.com/spf13/pflag"

	"github.com/hybrid-e2e/hybrid-e2e/e2e"
)

func addExposureFlags(flags *pflag.FlagSet, o *e2e.Options) {
	flags.StringVar(&o.Ingress.TLSAddress, "ingress-tls-address", "", "the controller's `host[:port]` for TLS (default: port 443 of its address)")
	flags.StringVar(&o.Gateway.Class, "gateway-class", "", "the Gateway's `class` (default: the first that a controller has accepted)")
	flags.IntVar(&o.Gateway.Port, "gateway-port", 0, "the `port` of the Gateway's listener (default 80)")
	flags.StringVar(&o.Gateway.Address, "gateway-address", "", "the Gateway's `host[:port]` (default: the address that it publishes)")
}

func addWorkloadFlags(flags *pflag.FlagSet, w *e2e.Workloads) {
	flags.BoolVar(&w.HostProcess, "host-process", false, "also test a HostProcess pod, in a privileged namespace of the run")
	flags.StringVar(&w.HyperVRuntimeClass, "hyperv-runtime-class", "", "also test a Hyper-V isolated pod, with the RuntimeClass of this `name`")
	flags.StringVar(&w.GMSACredentialSpec, "gmsa-credential-spec", "", "also test gMSA, with the GMSACredentialSpec of this `name`")
}

func addDisruptionFlags(flags *pflag.FlagSet, d *e2e.Disruption) {
	flags.StringVar(&d.During, "during", "", "hold connections and measure outages while this shell `command` runs, then run the specs again")
	flags.DurationVar(&d.MaxOutage, "max-outage", 0, "fail a path that a restart or --during takes down for longer than this (default: only warn)")
	flags.StringSliceVar(&d.Nodes, "disrupt-node", nil, "restart only on the node of this `name` (default: one worker of each system and build)")
	flags.BoolVar(&d.RestartHNS, "restart-hns", false, "also restart HNS, which is known to cut off the node's running pods")
	flags.StringVar(&d.RestartNode, "restart-node-command", "", "a shell `command` that restarts the node $NODE (default: the provider's, or a HostProcess pod on Windows)")
}
