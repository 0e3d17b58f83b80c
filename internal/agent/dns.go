package agent

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const maxAnswers = 200

func lookUp(ctx context.Context, request Request, response *Response) error {
	resolver := net.DefaultResolver
	if request.Address != "" {
		// Unlike the resolver of Windows, Go's own keeps no cache of failures.
		resolver = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, request.Address)
		}}
	}
	answers, err := ask(ctx, resolver, request)
	response.Answers = answers[:min(len(answers), maxAnswers)]
	var dns *net.DNSError
	if request.Address != "" && errors.As(err, &dns) {
		// Go names the server of resolv.conf, which Dial replaced.
		return fail(DNSFailure, "lookup %s on %s: %s", request.Host, request.Address, dns.Err)
	}
	return err
}

func ask(ctx context.Context, resolver *net.Resolver, request Request) ([]string, error) {
	if request.Kind == KindResolve {
		return resolver.LookupHost(ctx, request.Host)
	}
	_, records, err := resolver.LookupSRV(ctx, "", "", request.Host)
	var answers []string
	for _, record := range records {
		answers = append(answers, net.JoinHostPort(strings.TrimSuffix(record.Target, "."), strconv.Itoa(int(record.Port))))
	}
	return answers, err
}

// describeResolver sends nothing, unless the request's Host is the address of a Service and there is no resolv.conf,
// as on Windows. The suffix then comes from that Service's name.
func describeResolver(ctx context.Context, request Request, response *Response) {
	// Go's resolver knows where each system keeps its servers, and names them as it tries to dial them.
	var mu sync.Mutex
	spy := &net.Resolver{PreferGo: true, Dial: func(_ context.Context, _, server string) (net.Conn, error) {
		mu.Lock()
		defer mu.Unlock()
		// Go falls back on loopback where it finds none.
		if address, err := netip.ParseAddrPort(server); err == nil && !address.Addr().IsLoopback() && !slices.Contains(response.Answers, server) {
			response.Answers = append(response.Answers, server)
		}
		return nil, errors.ErrUnsupported
	}}
	_, _ = spy.LookupTXT(ctx, "resolver.invalid.")

	settings, _ := os.ReadFile("/etc/resolv.conf")
	for line := range strings.Lines(string(settings)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "search" {
			response.Search = words[1:]
		}
	}
	if len(response.Search) == 0 && request.Host != "" {
		names, _ := net.DefaultResolver.LookupAddr(ctx, request.Host)
		for _, name := range names {
			_, suffix, _ := strings.Cut(name, ".")
			response.Search = append(response.Search, suffix)
		}
	}
}
