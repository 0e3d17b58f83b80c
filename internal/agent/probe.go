package agent

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"
)

const (
	defaultTimeout = 5 * time.Second
	maxDetail      = 512
)

// Probe carries out one request, on a connection of its own.
func Probe(ctx context.Context, request Request) Response {
	if request.Timeout <= 0 {
		request.Timeout = defaultTimeout
	}
	var response Response
	if err := dispatch(ctx, request, &response); err != nil {
		response.Outcome, response.Detail = classify(err), clip(err.Error(), maxDetail)
	} else {
		response.Outcome = OK
	}
	response.ID = request.ID
	return response
}

func dispatch(ctx context.Context, request Request, response *Response) error {
	if request.Size < 0 || request.Size > maxTransfer || request.Count < 0 || request.Count > maxDatagrams {
		return fail(CouldNotProbe, "size %d or count %d is out of range", request.Size, request.Count)
	}
	if request.Kind == KindLoss {
		return probeLoss(ctx, request, response)
	}
	ctx, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	switch request.Kind {
	case KindPing:
		return nil
	case KindConnect:
		conn, err := dialTCP(ctx, request, response)
		if err == nil {
			abort(conn)
		}
		return err
	case KindHTTP, KindDownload, KindUpload:
		return probeHTTP(ctx, request, response)
	case KindUDP:
		return probeUDP(ctx, request, response)
	case KindLatency:
		return probeLatency(ctx, request, response)
	case KindThroughput:
		return probeThroughput(ctx, request, response)
	case KindResolve, KindQuery, KindSRV:
		return lookUp(ctx, request, response)
	case KindResolver:
		describeResolver(ctx, request, response)
		return nil
	default:
		return fail(CouldNotProbe, "unknown kind of probe %q", request.Kind)
	}
}

// dialTCP returns a connection that ends with ctx.
func dialTCP(ctx context.Context, request Request, response *Response) (net.Conn, error) {
	// Keep-alive costs four system calls, and no connection of ours is idle.
	dialer := net.Dialer{KeepAlive: -1}
	if request.SingleSYN {
		dialer.Control = func(_, _ string, raw syscall.RawConn) error { return onSocket(raw, forbidSecondSYN) }
	}
	conn, err := dialer.DialContext(ctx, "tcp", request.Address)
	if err != nil {
		return nil, err
	}
	if tcp, isTCP := conn.(*net.TCPConn); isTCP && request.SingleSYN {
		raw, err := tcp.SyscallConn()
		if err == nil {
			err = onSocket(raw, checkSingleSYN)
		}
		if err != nil {
			_ = conn.Close()
			return nil, err
		}
	}
	response.Source, _, _ = net.SplitHostPort(conn.LocalAddr().String())
	expireWith(ctx, conn)
	return conn, nil
}

// abort closes with a reset. That drops what is still to be sent, and frees the local port at once: the end that closes
// first would otherwise hold it for minutes, and Linux takes ever longer to find a free one.
func abort(conn net.Conn) {
	if tcp, isTCP := conn.(*net.TCPConn); isTCP {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

func onSocket(raw syscall.RawConn, do func(socket uintptr) error) error {
	var err error
	if controlErr := raw.Control(func(socket uintptr) { err = do(socket) }); controlErr != nil {
		return controlErr
	}
	return err
}

func expireWith(ctx context.Context, conn net.Conn) {
	context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })
}

// failure is an error whose outcome is already known.
type failure struct {
	outcome Outcome
	text    string
}

func (f failure) Error() string { return f.text }

func fail(outcome Outcome, format string, args ...any) error {
	return failure{outcome, fmt.Sprintf(format, args...)}
}

// classify never reads an error's text, which Windows translates.
func classify(err error) Outcome {
	var (
		known       failure
		dns         *net.DNSError
		errno       syscall.Errno
		network     net.Error
		certificate *tls.CertificateVerificationError
	)
	switch {
	case errors.As(err, &known):
		return known.outcome
	case errors.As(err, &dns):
		return DNSFailure
	case errors.As(err, &errno):
		if outcome, ok := errnoOutcomes[errno]; ok {
			return outcome
		}
		return CouldNotProbe
	case errors.As(err, &network) && network.Timeout():
		return Timeout
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Truncated
	case errors.Is(err, io.EOF):
		return Reset
	case errors.As(err, &certificate):
		return BadStatus
	default:
		return CouldNotProbe
	}
}

func clip(text string, limit int) string {
	if len(text) > limit {
		return text[:limit] + "..."
	}
	return text
}
