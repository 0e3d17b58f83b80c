package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hybrid-e2e/hybrid-e2e/fixtures"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// This file checks that a run keeps to the cluster's rules: its namespace, permissions, admission and quota.

func (o *Options) checkNamespaceOptions() error {
	if o.Namespace != "" && len(validation.IsDNS1123Label(o.Namespace)) > 0 {
		return fmt.Errorf("--namespace: %.80q is not the name of a namespace", o.Namespace)
	}
	if err := fixtures.CheckLabels(o.NamespaceLabels); err != nil {
		return fmt.Errorf("--namespace-label: %w", err)
	}
	return nil
}

// checkSharedNamespace leaves it to the permissions to refuse a namespace that the user may not read.
func (r *round) checkSharedNamespace(ctx context.Context) error {
	if r.Namespace == "" {
		return nil
	}
	var namespace *corev1.Namespace
	err := r.env.APIRetry().Do(ctx, func(ctx context.Context) (err error) {
		namespace, err = r.target.Client.CoreV1().Namespaces().Get(ctx, r.Namespace, metav1.GetOptions{})
		return err
	})
	switch {
	case apierrors.IsForbidden(err):
		return nil
	case apierrors.IsNotFound(err), err == nil && namespace.DeletionTimestamp != nil:
		return exit.Usage(fmt.Errorf("the namespace %s does not exist in context %q, or is being deleted: create it, or leave out --namespace", r.Namespace, r.target.Context))
	case err != nil:
		return fmt.Errorf("reading the namespace %s: %w", r.Namespace, err)
	}
	for _, key := range slices.Sorted(maps.Keys(r.NamespaceLabels)) {
		if value, has := namespace.Labels[key]; !has || value != r.NamespaceLabels[key] {
			return exit.Usage(fmt.Errorf("the namespace %s lacks the label %s=%s, and a run does not change a namespace that exists: label it, or leave out --namespace-label",
				r.Namespace, key, r.NamespaceLabels[key]))
		}
	}
	return nil
}

// checkPermissions refuses to run without those that every spec needs. A spec that lacks one of its own is skipped.
func (r *round) checkPermissions(ctx context.Context) error {
	required := r.env.Permissions()
	wanted := slices.Concat(required, fixtures.IngressPermissions)
	for _, spec := range r.run.specs {
		wanted = append(wanted, spec.Rules(r.env)...)
	}
	err := r.env.APIRetry().Do(ctx, func(ctx context.Context) (err error) {
		r.denied, err = r.target.Denied(ctx, r.env.Namespace(), wanted)
		return err
	})
	missing := r.denied.Among(required)
	if err != nil || missing == "" {
		return err
	}
	advice := "The roles in deploy/rbac.yaml grant them; with --namespace, those in deploy/rbac-namespace.yaml are enough"
	if r.Namespace != "" {
		advice = "Check that the namespace " + r.Namespace + " exists, and grant the roles in deploy/rbac-namespace.yaml"
	}
	return fmt.Errorf("context %q lacks these permissions, so nothing was created: %s. %s; `hybrid-e2e doctor` needs only to read", r.target.Context, missing, advice)
}

// refusedRun ends a run of which the cluster admits too little.
type refusedRun []result.Refusal

func (r refusedRun) Error() string { return r[0].Error() }

// open makes the namespace ready for pods, and shows at once what the cluster would refuse.
func (r *round) open(ctx context.Context) error {
	if err := r.env.Open(ctx); err != nil {
		if refusal, refused := errors.AsType[*result.Refusal](err); refused {
			return refusedRun{*refusal}
		}
		return err
	}
	refusals, canRun := r.env.CheckAdmission(ctx, engine.Fixtures(r.env, r.specs))
	switch {
	case !canRun:
		return refusedRun(refusals)
	case len(refusals) > 0 && r.isFirst():
		r.progress.Finding(diagnose.OfRefusals(refusals, false))
	}
	return nil
}

func (r *run) addRefusal(refused refusedRun) {
	failure := setupFailure(setupCase, refused, true)
	failure.Refusals = refused
	r.report.Specs, r.report.Findings = append(r.report.Specs, failure), append(r.report.Findings, diagnose.OfRefusals(refused, true))
}
