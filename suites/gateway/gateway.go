// Package gateway holds the specs of the Gateway API.
package gateway

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

var needGatewayAPI = Need{Name: LacksGateway, Kind: result.SkipLacking, Missing: func(env *Env) string {
	return Unless(slices.Contains(env.Capabilities.APIGroups, fixtures.GatewayGroup), "the Gateway API is not installed")
}}

var gatewayAddress = KeyOf(result.StageGateway, result.CheckAddress, Direction{})

// Specs returns the specs of this area.
func Specs() []*Spec {
	return append([]*Spec{{
		Key: gatewayAddress, Title: "a Gateway is programmed and accepts an HTTPRoute", Profile: Extended,
		Needs: []Need{needGatewayAPI}, After: []Prerequisite{{Key: WindowsExists}},
		Permissions: []rbacv1.PolicyRule{
			May(fixtures.GatewayGroup, "gatewayclasses", "list"),
			May(fixtures.GatewayGroup, "gateways", "create", "get"), May(fixtures.GatewayGroup, "httproutes", "create", "get"),
		},
		Opens:    result.StageIngress,
		Announce: "open a Gateway, whose address may be public",
		Run:      programGateway,
	}}, InEach(FromOutside, httpRoute)...)
}

func programGateway(ctx context.Context, t *T) {
	settings := t.Gateway
	accepted, err := t.AcceptedGatewayClass(ctx)
	switch settings.Class = cmp.Or(settings.Class, accepted); {
	case apierrors.IsNotFound(err):
		t.Skip(result.SkipLacking, LacksGateway, "the Gateway API is installed without its version v1")
		return
	case err == nil && settings.Class == "":
		t.Skip(result.SkipLacking, LacksGateway, "no controller has accepted a GatewayClass: install one, or pass --gateway-class")
		return
	case err == nil:
		err = t.CreateGateway(ctx, settings)
	}
	if err != nil {
		t.Error(err)
		return
	}
	t.Each(ctx, []Route{{TargetName: "gateway"}}, func(p *Path) {
		t.RetryWhile(ctx, t.Waits.Address, func() bool {
			judgeGateway(ctx, p)
			return p.Result.Outcome == result.NotReady
		})
		if ctx.Err() != nil && !p.OK() {
			p.Error(context.Cause(ctx))
		}
	})
}

func judgeGateway(ctx context.Context, p *Path) {
	status, err := p.T.GatewayStatus(ctx)
	p.Result.Target = cmp.Or(p.T.Gateway.Address, status.Address)
	switch {
	case err != nil:
		p.Error(err)
	case status.Trouble != "":
		p.Fail(result.NotReady, status.Trouble)
	case p.Result.Target == "":
		p.Fail(result.NotReady, fmt.Sprintf("the Gateway published no address within %s; if it never does, pass --gateway-address", p.T.Waits.Address))
	default:
		p.Pass()
	}
}

func httpRoute(d Direction) *Spec {
	return &Spec{
		Key: KeyOf(result.StageGateway, result.CheckHTTPRoute, d), Title: fmt.Sprintf("an HTTPRoute reaches %s from outside", WebTitle(d.To)), Profile: Extended,
		Opens: result.StageIngress, Needs: []Need{needGatewayAPI, NeedOutside}, After: WebPodServes(d.To, Prerequisite{Key: gatewayAddress}),
		Run: func(ctx context.Context, t *T) {
			status, err := t.GatewayStatus(ctx)
			if err != nil {
				t.Error(err)
				return
			}
			request := RuleRequest(cmp.Or(t.Gateway.Address, status.Address), t.Gateway.ListenerPort(), t.GatewayRule(d.To))
			t.ReachPool(ctx, t.Waits.Exposure, request, fixtures.WebRole(d.To))
		},
	}
}
