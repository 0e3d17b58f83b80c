package probe

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/hybrid-e2e/hybrid-e2e/internal/agent"
)

// A stream can freeze without an error, so missed heartbeats end it.
const silenceLimit = 3 * agent.HeartbeatInterval

// Launcher runs an agent's session on the given pipes until it ends.
type Launcher func(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error

// InProcess probes from this machine.
func InProcess(ctx context.Context, stdin io.Reader, stdout, _ io.Writer) error {
	return agent.Session(ctx, stdin, stdout)
}

// Launch starts the agent at path, with no shell.
func Launch(on Executor, path string) Launcher {
	return func(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
		err := on.Exec(ctx, []string{path, "session"}, stdin, stdout, stderr)
		if !errors.Is(context.Cause(ctx), errClosed) {
			changeTransport(on)
		}
		return err
	}
}

var errClosed = errors.New("the stream was closed")

// stream is one session with an agent.
type stream struct {
	ctx      context.Context
	end      context.CancelCauseFunc
	ready    chan struct{}
	outgoing chan agent.Request

	mu      sync.Mutex
	lastID  uint64
	pending map[uint64]chan agent.Response
}

func openStream(ctx context.Context, launch Launcher) *stream {
	s := &stream{ready: make(chan struct{}), outgoing: make(chan agent.Request), pending: map[uint64]chan agent.Response{}}
	s.ctx, s.end = context.WithCancelCause(ctx)
	stdin, requests := io.Pipe()
	responses, stdout := io.Pipe()
	context.AfterFunc(s.ctx, func() {
		_ = requests.Close()
		_ = responses.Close()
	})
	go func() {
		var stderr head
		err := launch(s.ctx, stdin, stdout, &stderr)
		if err == nil {
			err = errors.New("the agent exited")
		}
		s.end(stderr.explain(err))
	}()
	go func() { s.end(agent.WriteLines(s.ctx, requests, s.outgoing, agent.Request{Kind: agent.KindHeartbeat})) }()
	go func() { s.end(s.read(responses)) }()
	return s
}

func (s *stream) read(responses io.Reader) error {
	silence := time.AfterFunc(silenceLimit, func() { s.end(fmt.Errorf("the agent was silent for %s", silenceLimit)) })
	defer silence.Stop()
	lines := bufio.NewScanner(responses)
	lines.Buffer(nil, agent.MaxLine)
	for greeted := false; lines.Scan(); greeted = true {
		silence.Reset(silenceLimit)
		var response agent.Response
		if err := json.Unmarshal(lines.Bytes(), &response); err != nil {
			return fmt.Errorf("the agent wrote %.200q, which is not its protocol", lines.Bytes())
		}
		switch {
		case !greeted && response.Hello != agent.Protocol:
			return fmt.Errorf("the agent speaks protocol %d and this harness %d: use the agent of the same release", response.Hello, agent.Protocol)
		case !greeted:
			close(s.ready)
		case response.ID != 0 && !response.Outcome.Known():
			return fmt.Errorf("the agent gave the unknown outcome %.50q", response.Outcome)
		case response.ID != 0:
			if waiting := s.take(response.ID); waiting != nil {
				waiting <- response
			}
		}
	}
	return fmt.Errorf("reading from the agent: %w", cmp.Or(lines.Err(), io.EOF))
}

func (s *stream) take(id uint64) chan agent.Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting := s.pending[id]
	delete(s.pending, id)
	return waiting
}

// ask sends a request and waits for its response. An agent that lives but does not answer loses its stream.
func (s *stream) ask(ctx context.Context, request agent.Request) (agent.Response, error) {
	waiting := make(chan agent.Response, 1)
	s.mu.Lock()
	s.lastID++
	request.ID = s.lastID
	s.pending[request.ID] = waiting
	s.mu.Unlock()
	defer s.take(request.ID)

	overdue := time.AfterFunc(request.Timeout+silenceLimit, func() { s.end(errors.New("the agent did not answer")) })
	defer overdue.Stop()
	// Each channel is nil until its turn: the hello, then our request, then its response.
	ready, outgoing := s.ready, chan agent.Request(nil)
	for {
		select {
		case <-ready:
			ready, outgoing = nil, s.outgoing
		case outgoing <- request:
			outgoing = nil
		case response := <-waiting:
			return response, nil
		case <-s.ctx.Done():
			return agent.Response{}, context.Cause(s.ctx)
		case <-ctx.Done():
			return agent.Response{}, context.Cause(ctx)
		}
	}
}
