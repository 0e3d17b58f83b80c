package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/hybrid-e2e/hybrid-e2e/infra/lab/internal/layout"
	"github.com/hybrid-e2e/hybrid-e2e/internal/interrupt"
)

// ErrDown means that no lab listens.
var ErrDown = errors.New("no lab is up: start one with 'hybrid-e2e lab up'")

// Streams are a program's standard streams. Files are handed over as they are, and nil is the null device.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Call sends a request to the lab in dir and waits for the reply.
func Call(ctx context.Context, dir layout.Dir, request Request, streams Streams) (Reply, error) {
	var pipes plumbing
	defer pipes.close()
	files, err := pipes.connect(streams)
	if err != nil {
		return Reply{}, err
	}
	conn, err := dial(dir, files)
	if err != nil {
		return Reply{}, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	var reply Reply
	if err = json.NewEncoder(conn).Encode(request); err == nil {
		err = json.NewDecoder(conn).Decode(&reply)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return reply, ctx.Err()
	case err != nil:
		return reply, fmt.Errorf("the lab stopped answering: %w", err)
	case reply.Error != "":
		return reply, errors.New(reply.Error)
	}
	return reply, nil
}

// Script runs a shell script inside a node, with input on its standard input. If it fails, the error holds what it said.
func Script(ctx context.Context, dir layout.Dir, node, input, script string, args ...string) error {
	var said bytes.Buffer
	request := Request{Verb: Exec, Host: node, Inside: true, Args: append([]string{"/bin/sh", "-ec", script, "sh"}, args...)}
	reply, err := Call(ctx, dir, request, Streams{In: strings.NewReader(input), Err: &said})
	if err == nil && reply.Status != 0 {
		err = fmt.Errorf("running %.60q on %s: exit status %d: %s", script, node, reply.Status, strings.TrimSpace(said.String()))
	}
	return err
}

// plumbing turns streams into files that another process can be given.
type plumbing struct {
	opened  []*os.File
	copying sync.WaitGroup
}

func (p *plumbing) connect(streams Streams) (files [3]*os.File, err error) {
	if files[0], err = p.input(streams.In); err != nil {
		return files, err
	}
	if files[1], err = p.output(streams.Out); err != nil {
		return files, err
	}
	files[2], err = p.output(streams.Err)
	return files, err
}

func (p *plumbing) input(from io.Reader) (*os.File, error) {
	if file, ok := from.(*os.File); ok {
		return file, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.opened = append(p.opened, r)
	go func() {
		defer w.Close()
		if from != nil {
			_, _ = io.Copy(w, from) // The program need not read all its input.
		}
	}()
	return r, nil
}

func (p *plumbing) output(to io.Writer) (*os.File, error) {
	if file := interrupt.FileOf(to); file != nil {
		return file, nil
	}
	if to == nil {
		to = io.Discard
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.opened = append(p.opened, w)
	p.copying.Go(func() {
		defer r.Close()
		_, _ = io.Copy(to, r) // If the writer fails, the program sees a broken pipe.
	})
	return w, nil
}

func (p *plumbing) close() {
	for _, file := range p.opened {
		file.Close()
	}
	p.copying.Wait()
}
