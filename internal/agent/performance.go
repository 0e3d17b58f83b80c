package agent

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"time"
)

// A throughput probe sends blocks for throughputTime, but no fewer and no more than these bounds allow.
const (
	throughputTime = 200 * time.Millisecond
	blockBytes     = 256 << 10
	leastBlocks    = 8
	// MostThroughputBytes bounds the traffic of one probe, since clouds bill for traffic between zones.
	MostThroughputBytes = 64 << 20
)

// probeLatency times one thing at a time. Its requests share a connection, so that their times hold no handshake.
func probeLatency(ctx context.Context, request Request, response *Response) error {
	kept, err := dialTCP(ctx, request, response)
	if err != nil {
		return err
	}
	defer kept.Close()
	replies := bufio.NewReader(kept)
	for range request.Count {
		started := preciseClock()
		conn, err := dialTCP(ctx, request, response)
		if err != nil {
			return err
		}
		response.ConnectTimes = append(response.ConnectTimes, preciseClock()-started)
		abort(conn)
	}
	for i := range request.Count {
		started := preciseClock()
		if _, err = fmt.Fprintf(kept, "GET / HTTP/1.1\r\nHost: %s\r\n\r\n", request.Address); err == nil {
			err = readNextReply(replies, response)
		}
		if err != nil {
			return fmt.Errorf("request %d on one connection: %w", i+1, err)
		}
		response.RequestTimes = append(response.RequestTimes, preciseClock()-started)
	}
	return nil
}

// probeThroughput counts only what the backend has answered for, and not what the sockets' buffers took.
// The clock starts at the first answer, which leaves out the handshake and the burst that a rate limit allows.
func probeThroughput(ctx context.Context, request Request, response *Response) error {
	conn, err := dialTCP(ctx, request, response)
	if err != nil {
		return err
	}
	// What is still in the send buffer at the end would otherwise compete with the next probe.
	defer abort(conn)
	head := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n", uploadPath, request.Address, blockBytes)
	go func() {
		for range MostThroughputBytes / blockBytes {
			// The reader below meets the same error.
			if _, err := (&net.Buffers{head, testData(blockBytes)}).WriteTo(conn); err != nil {
				return
			}
		}
	}()

	replies := bufio.NewReader(conn)
	var started time.Duration
	for answered := 1; ; answered++ {
		if err := readNextReply(replies, response); err != nil {
			return fmt.Errorf("after %d KiB on one connection: %w", (answered-1)*blockBytes>>10, err)
		}
		if answered == 1 {
			started = preciseClock()
		}
		if elapsed := preciseClock() - started; answered >= leastBlocks && elapsed >= throughputTime || answered == MostThroughputBytes/blockBytes {
			response.BytesPerSecond = float64((answered-1)*blockBytes) / elapsed.Seconds()
			return nil
		}
	}
}

func readNextReply(replies *bufio.Reader, response *Response) error {
	reply, err := http.ReadResponse(replies, nil)
	if err != nil {
		return orMalformed(err)
	}
	if reply.ContentLength < 0 || reply.ContentLength > maxIdentity {
		return fail(BadStatus, "HTTP %d, with a body that no backend of ours sends", reply.StatusCode)
	}
	defer reply.Body.Close()
	return readReply(reply, Request{}, response)
}
