package suites

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const lacksGateway = "gateway"

var needGatewayAPI = Need{lacksGateway, result.SkipLacking, func(env *Env) string {
	return unless(slices.Contains(env.Capabilities.APIGroups, fixtures.GatewayGroup), "the Gateway API is not installed")
}}

var gatewayAddress = Key{result.StageGateway, result.CheckAddress, Direction{}}

func gatewaySpecs() []*Spec {
	return append([]*Spec{{
		Key: gatewayAddress, Title: "a Gateway is programmed and accepts an HTTPRoute", Profile: Extended,
		Needs: []Need{needGatewayAPI}, After: []Prerequisite{{Key: windowsExists}},
		Permissions: []rbacv1.PolicyRule{
			may(fixtures.GatewayGroup, "gatewayclasses", "list"),
			may(fixtures.GatewayGroup, "gateways", "create", "get"), may(fixtures.GatewayGroup, "httproutes", "create", "get"),
		},
		Opens:    result.StageIngress,
		Announce: "open a Gateway, whose address may be public",
		Run:      programGateway,
	}}, inEach(fromOutside, httpRoute)...)
}

func programGateway(ctx context.Context, t *T) {
	settings := t.Gateway
	accepted, err := t.AcceptedGatewayClass(ctx)
	switch settings.Class = cmp.Or(settings.Class, accepted); {
	case apierrors.IsNotFound(err):
		t.Skip(result.SkipLacking, lacksGateway, "the Gateway API is installed without its version v1")
		return
	case err == nil && settings.Class == "":
		t.Skip(result.SkipLacking, lacksGateway, "no controller has accepted a GatewayClass: install one, or pass --gateway-class")
		return
	case err == nil:
		err = t.CreateGateway(ctx, settings)
	}
	if err != nil {
		t.Error(err)
		return
	}
	t.Each(ctx, []Route{{TargetName: "gateway"}}, func(p *Path) {
		deadline := time.Now().Add(t.Waits.Address)
		for p.judgeGateway(ctx); p.result.Outcome == result.NotReady && time.Now().Before(deadline); p.judgeGateway(ctx) {
			_ = probe.Sleep(ctx, t.Waits.Pause) // The next look reports an interrupt.
		}
	})
}

func (p *Path) judgeGateway(ctx context.Context) {
	status, err := p.t.GatewayStatus(ctx)
	p.result.Target = cmp.Or(p.t.Gateway.Address, status.Address)
	switch {
	case err != nil:
		p.Error(err)
	case status.Trouble != "":
		p.Fail(result.NotReady, status.Trouble)
	case p.result.Target == "":
		p.Fail(result.NotReady, fmt.Sprintf("the Gateway published no address within %s; if it never does, pass --gateway-address", p.t.Waits.Address))
	default:
		p.Pass()
	}
}

func httpRoute(d Direction) *Spec {
	return &Spec{
		Key: Key{result.StageGateway, result.CheckHTTPRoute, d}, Title: fmt.Sprintf("an HTTPRoute reaches %s from outside", webTitle(d.To)), Profile: Extended,
		Opens: result.StageIngress, Needs: []Need{needGatewayAPI, needOutside}, After: webUp(d.To, Prerequisite{Key: gatewayAddress}),
		Run: func(ctx context.Context, t *T) {
			status, err := t.GatewayStatus(ctx)
			if err != nil {
				t.Error(err)
				return
			}
			request := ruleRequest(cmp.Or(t.Gateway.Address, status.Address), t.Gateway.ListenerPort(), t.GatewayRule(d.To))
			t.ReachPool(ctx, t.Waits.Exposure, request, fixtures.WebRole(d.To))
		},
	}
}
