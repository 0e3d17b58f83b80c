package agent

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// Monitor watches paths as a container's main process, so that it outlives any stream. Its log is its result.
type Monitor struct {
	Targets  []MonitorTarget `json:"targets"`
	Interval time.Duration   `json:"interval"`
	Timeout  time.Duration   `json:"timeout"`
	// SingleSYN is as in a Request. Without it, a repeated SYN hides a short outage.
	SingleSYN bool `json:"singleSYN"`
}

// MonitorTarget is one watched path.
type MonitorTarget struct {
	Address  string `json:"address"`
	Identity string `json:"identity"`
}

// Change is a line of a monitor's log: a path began to work or to fail, or its held connection ended.
type Change struct {
	Address string    `json:"address"`
	At      time.Time `json:"at"`
	Up      bool      `json:"up,omitempty"`
	// Held marks a line about the held connection, not about new ones.
	Held bool `json:"held,omitempty"`
	// Stalled marks a held connection that has fallen silent, but may yet go on.
	Stalled bool   `json:"stalled,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

// Argument is the monitor as one word with no quotes, which Windows would mangle.
func (m Monitor) Argument() string {
	text, _ := json.Marshal(m) // Its types cannot fail.
	return base64.RawURLEncoding.EncodeToString(text)
}

// ParseMonitor reads an Argument.
func ParseMonitor(argument string) (Monitor, error) {
	var m Monitor
	text, err := base64.RawURLEncoding.DecodeString(argument)
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if err != nil || m.Interval <= 0 || m.Timeout <= 0 {
		return m, errors.New("the monitor's settings are not those of a harness of this release")
	}
	return m, nil
}

// Run logs changes until ctx ends.
func (m Monitor) Run(ctx context.Context, out io.Writer) {
	var writing sync.Mutex
	encoder := json.NewEncoder(out)
	log := func(change Change) {
		writing.Lock()
		defer writing.Unlock()
		if ctx.Err() == nil {
			_ = encoder.Encode(change)
		}
	}
	var watchers sync.WaitGroup
	for _, target := range m.Targets {
		watchers.Go(func() { m.watchNew(ctx, target, log) })
		watchers.Go(func() { every(ctx, m.Interval, func() { m.holdOne(ctx, target, log) }) })
	}
	watchers.Wait()
}

func (m Monitor) watchNew(ctx context.Context, target MonitorTarget, log func(Change)) {
	var known, wasUp bool
	note := func(change Change) {
		if change.Address = target.Address; !known || change.Up != wasUp {
			known, wasUp = true, change.Up
			log(change)
		}
	}
	every(ctx, m.Interval, func() {
		started := time.Now()
		response := Probe(ctx, Request{Kind: KindHTTP, Address: target.Address, Timeout: m.Timeout, SingleSYN: m.SingleSYN})
		switch {
		case response.Outcome != OK:
			// Local errors count too: while a pod's endpoint is rebuilt, its network is simply down.
			note(Change{At: started, Detail: response.Detail})
		case response.Identity != target.Identity:
			note(Change{At: started, Detail: fmt.Sprintf("%q answered, not %s", response.Identity, target.Identity)})
		default:
			note(Change{At: time.Now(), Up: true})
		}
	})
}

// holdOne keeps a connection open for as long as it lasts. It counts as held once the backend's trickle arrives.
func (m Monitor) holdOne(ctx context.Context, target MonitorTarget, log func(Change)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	giveUp := time.AfterFunc(m.Timeout, cancel)
	conn, err := dialTCP(ctx, Request{Address: target.Address}, new(Response))
	giveUp.Stop()
	if err != nil {
		return
	}
	defer conn.Close()
	if _, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\n\r\n", holdPath, target.Address); err != nil {
		return
	}
	var held, flowing bool
	for buffer := make([]byte, 1024); ctx.Err() == nil; {
		_ = conn.SetReadDeadline(time.Now().Add(holdInterval + m.Timeout))
		_, err := conn.Read(buffer)
		change := Change{Address: target.Address, At: time.Now(), Held: true, Up: err == nil, Stalled: errors.Is(err, os.ErrDeadlineExceeded)}
		switch {
		case err != nil && !held:
			return
		case err != nil && !change.Stalled:
			change.Detail = err.Error()
			log(change)
			return
		case change.Up != flowing:
			held, flowing = true, change.Up
			log(change)
		}
	}
}
