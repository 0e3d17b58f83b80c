package windowspods

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	. "github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/probe"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

func tryGMSA(ctx context.Context, t *T) {
	name := t.Workloads.GMSACredentialSpec
	domain, err := domainOf(ctx, t, name)
	role, binding := t.GMSAAccess(name)
	if err == nil {
		err = fixtures.Create(ctx, t.Set, t.Cluster.Client.RbacV1().Roles(t.Namespace()).Create, role)
	}
	if err == nil {
		err = fixtures.Create(ctx, t.Set, t.Cluster.Client.RbacV1().RoleBindings(t.Namespace()).Create, binding)
	}
	if err != nil {
		t.Error(err)
		return
	}
	onEachBuild(func(ctx context.Context, p *Path) {
		p.Result.Target = domain
		if pod, err := t.GMSATask(p.Target, name, domain, t.Waits.PodPath); err != nil {
			p.Error(err)
		} else if report, ran := p.RunTask(ctx, pod, t.Waits.Start+t.Waits.PodPath); ran {
			seen := judgeTrust(report)
			p.Conclude(seen.Outcome, seen.Detail)
		}
	})(ctx, t)
}

func domainOf(ctx context.Context, t *T, credentialSpec string) (string, error) {
	resource := schema.GroupVersionResource{Group: fixtures.GMSAGroup, Version: "v1", Resource: fixtures.GMSAResource}
	var object *unstructured.Unstructured
	err := t.APIRetry().Do(ctx, func(ctx context.Context) (err error) {
		object, err = t.Cluster.Dynamic.Resource(resource).Get(ctx, credentialSpec, metav1.GetOptions{})
		return err
	})
	if err != nil {
		return "", fmt.Errorf("reading the GMSACredentialSpec %s: %w", credentialSpec, err)
	}
	domain, _, _ := unstructured.NestedString(object.Object, "credspec", "DomainJoinConfig", "DnsName")
	if domain == "" {
		return "", fmt.Errorf("the GMSACredentialSpec %s names no domain in credspec.DomainJoinConfig.DnsName", credentialSpec)
	}
	return domain, nil
}

// nltestStatus goes by the numbers, since the words around them may be translated.
var nltestStatus = regexp.MustCompile(`(?m)^.*= (\d+) 0x[0-9a-fA-F]+.*$`)

func judgeTrust(report fixtures.TaskReport) probe.Observation {
	statuses := nltestStatus.FindAllStringSubmatch(report.Output, -1)
	if len(statuses) == 0 {
		return probe.Observation{Outcome: result.CouldNotProbe, Detail: fmt.Sprintf("nltest gave no status, but: %.500q", report.Output)}
	}
	for _, status := range statuses {
		if status[1] != "0" {
			return probe.Observation{Outcome: result.NotReady, Detail: strings.TrimSpace(status[0])}
		}
	}
	return probe.Observation{Outcome: result.OK}
}
