package agent

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"time"
)

// gatherTime is how long a line waits for others to share its write. Each write to a pod passes through the API server,
// the kubelet and the container runtime, which costs more than a probe does.
const gatherTime = 2 * time.Millisecond

// WriteLines writes one direction of a stream, with its heartbeats, until a write fails or ctx ends.
func WriteLines[Line Request | Response](ctx context.Context, out io.Writer, lines <-chan Line, heartbeat Line) error {
	buffered := bufio.NewWriterSize(out, MaxLine)
	encoder := json.NewEncoder(buffered)
	beat := time.NewTicker(HeartbeatInterval)
	defer beat.Stop()
	var flush <-chan time.Time
	for {
		var err error
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-beat.C:
			err = encoder.Encode(heartbeat)
		case line := <-lines:
			err = encoder.Encode(line)
		case <-flush:
			flush, err = nil, buffered.Flush()
		}
		if err != nil {
			return err
		}
		if flush == nil && buffered.Buffered() > 0 {
			flush = time.After(gatherTime)
		}
	}
}
