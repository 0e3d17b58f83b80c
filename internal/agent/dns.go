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
	"sync/atomic"
)

const maxAnswers = 200

var errNoSecondQuery = errors.New("the query got no answer, or the server reported a failure")

func lookUp(ctx context.Context, request Request, response *Response) error {
	resolver := net.DefaultResolver
	var localTrouble atomic.Bool
	if request.Address != "" || request.Kind == KindQuery {
		var dials atomic.Int32
		// Unlike the resolver of Windows, Go's own keeps no cache of failures.
		resolver = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			// The resolver dials for each try.
			if request.Kind == KindQuery && dials.Add(1) > 1 {
				return nil, errNoSecondQuery
			}
			conn, err := new(net.Dialer).DialContext(ctx, network, request.Address)
			if err != nil && classify(err) == CouldNotProbe {
				localTrouble.Store(true)
			}
			return conn, err
		}}
	}
	answers, err := ask(ctx, resolver, request)
	response.Answers = answers[:min(len(answers), maxAnswers)]
	if err != nil && request.Kind == KindQuery && localTrouble.Load() {
		return fail(CouldNotProbe, "no socket could be opened for a query to %s", request.Address)
	}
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
	var answers []string
	if request.Kind == KindQuery {
		family := "ip4"
		if request.IPv6 {
			family = "ip6"
		}
		addresses, err := resolver.LookupNetIP(ctx, family, request.Host)
		for _, address := range addresses {
			answers = append(answers, address.Unmap().String())
		}
		return answers, err
	}
	_, records, err := resolver.LookupSRV(ctx, "", "", request.Host)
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
