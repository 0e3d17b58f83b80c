package addons

import "github.com/hybrid-e2e/hybrid-e2e/infra/config"

// Traefik returns the ingress controller at a version such as v3.7.11: the default IngressClass, on a Linux node,
// behind a LoadBalancer Service. With gateway it has a GatewayClass too, and needs the Gateway API's definitions.
func Traefik(version string, gateway bool) (*Addon, error) {
	addon := &Addon{Name: "Traefik"}
	values := struct {
		Image   string
		Gateway bool
	}{"docker.io/library/traefik:" + version, gateway}
	if gateway {
		if err := addOwn(addon, "gateway.yaml", values); err != nil {
			return nil, err
		}
	}
	return addon, addOwn(addon, "traefik.yaml", values)
}

// HasGateway tells whether a cluster gets the Gateway API. An older Traefik needs older definitions.
func HasGateway(cfg *config.Config) bool {
	return !cfg.GatewayAPI.Disabled && !cfg.Traefik.Disabled && len(cfg.Traefik.Manifests) == 0 && atLeast(cfg.Traefik.Version, 3, 7)
}
