package agent

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

// A half-open stream gives no EOF, so silence has to end an orphaned agent.
const silenceLimit = 60 * time.Second

// Session answers the requests on in, many at once, until quit, EOF, a failed write or a long silence.
func Session(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)

	if err := json.NewEncoder(out).Encode(Response{Hello: Protocol}); err != nil {
		return fmt.Errorf("writing to the harness: %w", err)
	}
	responses := make(chan Response)
	go func() { end(fmt.Errorf("writing to the harness: %w", WriteLines(ctx, out, responses, Response{}))) }()
	send := func(response Response) {
		select {
		case responses <- response:
		case <-ctx.Done():
		}
	}

	silence := time.AfterFunc(silenceLimit, func() { end(errors.New("the harness fell silent")) })
	defer silence.Stop()
	go func() {
		end(readRequests(in, func(request Request) {
			silence.Reset(silenceLimit)
			if request.Kind != KindHeartbeat {
				go func() { send(Probe(ctx, request)) }()
			}
		}))
	}()

	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func readRequests(in io.Reader, handle func(Request)) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, MaxLine)
	for lines.Scan() {
		var request Request
		if err := json.Unmarshal(lines.Bytes(), &request); err != nil {
			return fmt.Errorf("reading a request: %w", err)
		}
		if request.Kind == KindQuit {
			return nil
		}
		handle(request)
	}
	return lines.Err()
}

func every(ctx context.Context, interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			do()
		}
	}
}
