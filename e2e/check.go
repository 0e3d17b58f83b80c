package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/hybrid-e2e/hybrid-e2e/infra/providers"
	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/collect"
	"github.com/hybrid-e2e/hybrid-e2e/internal/collect/bundle"
	"github.com/hybrid-e2e/hybrid-e2e/internal/diagnose"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

// App names an object of the user's own. Each field but the first two has a flag of `hybrid-e2e check`.
type App struct {
	// Kind is Ingress, HTTPRoute, Service, Deployment, StatefulSet, DaemonSet or Pod, in any spelling that kubectl takes.
	Kind, Name string
	// Namespace defaults to the context's.
	Namespace string
	// Host and Path are those of the request, and Address is where clients outside connect.
	Host, Path, Address string
}

var (
	hostAndPort = regexp.MustCompile(`^[\w.:\[\]-]*$`)
	requestPath = regexp.MustCompile(`^(?:/[!-~]*)?$`)
)

// Check follows an application on an existing cluster to the first hop that is broken. It probes only if Options.Confirm
// says yes, from pods that it removes again. Options.Namespace is then where those run, if not beside the application.
//
// With an error that comes after reading, such as that no probe pod would start, it still returns what it has found.
func Check(ctx context.Context, options Options, app App) (*result.AppCheck, error) {
	redact.RememberCommand(options.Outside)
	checked, err := checkApp(ctx, &options, app)
	return checked, redact.Error(err)
}

func checkApp(ctx context.Context, options *Options, given App) (*result.AppCheck, error) {
	app := &diagnose.App{Kind: given.Kind, Namespace: given.Namespace, Name: given.Name, Host: given.Host, Path: given.Path, Address: given.Address}
	switch err := collect.CheckAppName(app); {
	case err != nil:
		return nil, exit.Usage(err)
	case !hostAndPort.MatchString(app.Host + app.Address):
		return nil, exit.Usage(errors.New("--host and --address take a name or an address, with no scheme and no path"))
	case !requestPath.MatchString(app.Path):
		return nil, exit.Usage(fmt.Errorf("--path %.80q must begin with /, and hold no space", app.Path))
	case !options.usesExisting():
		return nil, exit.Usage(errors.New("an application is checked on an existing cluster, and not with a provider"))
	}
	options.selected, options.ReportDir = []*engine.Spec{}, ""
	r, err := newRun(options, &reportFolder{options: options})
	if err != nil {
		return nil, exit.Usage(err)
	}
	provided, _, err := providers.Up(ctx, r.provider, false, io.Discard)
	if err == nil {
		r.target, err = r.connect(provided)
	}
	if err != nil {
		return nil, exit.Usage(err)
	}
	redact.RememberValues(r.target.Credentials()...)
	app.Namespace = cmp.Or(app.Namespace, cluster.Kubeconfig{Path: provided.Kubeconfig, Context: provided.Context}.Namespace())
	if err := collect.FindApp(ctx, r.target, app); err != nil {
		return nil, err
	}
	snapshot, err := collect.Take(ctx, r.target, collect.Options{App: app, SkipLogs: true, PinContext: r.Context != ""})
	if err != nil {
		return nil, err
	}
	path, err := snapshot.Follow()
	if err != nil {
		return nil, err
	}
	if !path.Broken() && len(path.Routes) > 0 {
		err = r.probeApp(ctx, provided.Hints, app, path)
		if path.Hop(result.HopPort).State == result.HopSkipped && path.Hop(result.HopOutside).State != result.HopOK {
			path.JudgeUnprobed()
		}
	}
	checked := path.Result()
	if bundle.HasStandIns(snapshot) {
		checked.Notice = result.StandInNotice
	}
	return checked, errors.Join(err, r.cleanUp(ctx))
}
