package collect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"time"

	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
)

// greetingTimeout is a variable so that a test need not wait for it.
var greetingTimeout = 5 * time.Second

type server struct {
	version string
	// ahead is how far the server's clock is ahead of ours.
	ahead time.Duration
}

func (s server) now() time.Time { return time.Now().Add(s.ahead).UTC().Truncate(time.Second) }

// greet makes the one request whose failure is fatal, so that a dead server costs seconds and one message.
func greet(ctx context.Context, target *cluster.Cluster) (server, error) {
	redact.RememberValues(target.Credentials()...)
	greeted, err := askVersion(ctx, target.Config)
	switch {
	case ctx.Err() != nil:
		return server{}, ctx.Err()
	case err != nil:
		return server{}, fmt.Errorf("reaching the API server at %s (context %q): %w; check that \"kubectl version\" works with the same kubeconfig",
			target.Server(), target.Context, err)
	}
	return greeted, nil
}

func askVersion(ctx context.Context, config *rest.Config) (server, error) {
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return server{}, err
	}
	address, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return server{}, err
	}

	// The clock starts with the connection: a credential plugin may first wait for the user to log in.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := greetingTimeout
	timer := time.AfterFunc(time.Hour, func() { cancel(fmt.Errorf("no answer in %s", timeout)) })
	defer timer.Stop()
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { timer.Reset(timeout) }})

	request, err := http.NewRequestWithContext(traced, http.MethodGet, address.JoinPath("version").String(), nil)
	if err != nil {
		return server{}, err
	}
	response, err := client.Do(request)
	if err != nil {
		if cause := context.Cause(ctx); cause != nil {
			err = cause
		}
		return server{}, err
	}
	defer response.Body.Close()

	var info version.Info
	switch response.StatusCode {
	case http.StatusForbidden:
		// The server is there and knows us. Other requests may well be allowed.
	case http.StatusUnauthorized:
		return server{}, errors.New("it refused the credentials, which may have expired")
	case http.StatusOK:
		if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&info) != nil || info.GitVersion == "" {
			return server{}, errors.New("what answers there is not a Kubernetes API server")
		}
	default:
		return server{}, fmt.Errorf("it answered %s", response.Status)
	}
	greeted := server{version: info.GitVersion}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil && time.Until(date).Abs() > 2*time.Second {
		greeted.ahead = time.Until(date)
	}
	return greeted, nil
}
