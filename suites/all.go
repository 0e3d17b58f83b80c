// Package suites holds the specs: a file for each core area, and a folder for each larger one. It is not public API:
// bind the specs through package e2e.
package suites

import (
	"slices"
	"sync"

	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/suites/churn"
	"github.com/hybrid-e2e/hybrid-e2e/suites/disruption"
	"github.com/hybrid-e2e/hybrid-e2e/suites/gateway"
	"github.com/hybrid-e2e/hybrid-e2e/suites/policy"
	"github.com/hybrid-e2e/hybrid-e2e/suites/services"
	"github.com/hybrid-e2e/hybrid-e2e/suites/windowspods"
)

// All returns every spec, each after its prerequisites.
var All = sync.OnceValue(func() Catalog {
	return slices.Concat(
		nodeSpecs(), sandboxSpecs(), iisSpecs(), podSpecs(), clusterIPSpecs(), dnsSpecs(),
		nodePortSpecs(), loadBalancerSpecs(), ingressSpecs(),
		services.Specs(), services.LocalitySpecs(), services.PortSpecs(), pathSpecs(), recordSpecs(), performanceSpecs(), churn.Specs(),
		tlsSpecs(), gateway.Specs(), policy.Specs(), windowspods.Specs(), disruption.Specs(),
	)
})
