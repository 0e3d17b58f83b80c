package result

// Role is the part of the network to which a component belongs.
type Role string

// The roles.
const (
	RoleCNI          Role = "cni"
	RoleKubeProxy    Role = "kube-proxy"
	RoleDNS          Role = "dns"
	RoleLoadBalancer Role = "loadbalancer"
	RoleIngress      Role = "ingress"
)

// Component is a workload of the network, or an object that holds its settings. Secrets are redacted.
type Component struct {
	Role Role `json:"role"`
	// Kind is such as DaemonSet, ConfigMap or IPPool.
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Replicas is how many pods a workload asks for.
	Replicas   *int32      `json:"replicas,omitempty"`
	Containers []Container `json:"containers,omitempty"`
	// Settings has one entry for each value of a JSON or YAML document, and one for any other text.
	Settings []Setting `json:"settings,omitempty"`
}

// Title names the component as kubectl would.
func (c Component) Title() string {
	if c.Namespace == "" {
		return c.Kind + " " + c.Name
	}
	return c.Kind + " " + c.Namespace + "/" + c.Name
}

// Container is a container of a component's pods.
type Container struct {
	Name  string `json:"name"`
	Image string `json:"image"`
	// Command is the command and its arguments, without the flags.
	Command string    `json:"command,omitempty"`
	Flags   []Setting `json:"flags,omitempty"`
	Env     []Setting `json:"env,omitempty"`
}

// Setting is a named value.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
