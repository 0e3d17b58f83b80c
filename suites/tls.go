package suites

import (
	"cmp"
	"context"
	"net"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const tlsPort = 443

func tlsSpecs() []*Spec {
	return InEach(FromOutside, func(d Direction) *Spec {
		return &Spec{
			Key: KeyOf(result.StageIngress, result.CheckTLS, d), Title: "TLS with the Ingress's own certificate reaches " + WebTitle(d.To), Profile: Extended,
			Needs: []Need{needIngress, NeedOutside}, After: []Prerequisite{After(ByTarget, result.StageIngress, result.CheckHostRule, d)},
			Permissions: []rbacv1.PolicyRule{May("", "secrets", "create")},
			Announce:    "open Ingresses for TLS, with certificates made for this run",
			Run:         reachOverTLS,
		}
	})
}

func reachOverTLS(ctx context.Context, t *T) {
	secured, err := t.Secured(t.Spec.To)
	if err == nil {
		err = fixtures.Create(ctx, t.Set, t.Cluster.Client.CoreV1().Secrets(t.Namespace()).Create, secured.Secret)
	}
	if err == nil {
		err = fixtures.Create(ctx, t.Set, t.Cluster.Client.NetworkingV1().Ingresses(t.Namespace()).Create, secured.Ingress)
	}
	if err != nil {
		t.Error(err)
		return
	}
	t.StartDeadlineAt(time.Now())
	host, _, _ := net.SplitHostPort(t.Ingress.Address)
	if request, ok := requestThrough(ctx, t, secured.Ingress.Name, cmp.Or(t.Ingress.TLSAddress, host, t.Ingress.Address), tlsPort, secured.Rule); ok {
		request.CA = secured.Chain
		t.ReachPool(ctx, t.Waits.Exposure, request, fixtures.WebRole(t.Spec.To))
	}
}
