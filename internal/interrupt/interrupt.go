// Package interrupt makes a hang-up or a closed pipe end the process as Ctrl-C does, so that it still cleans up.
package interrupt

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// Watch calls cancel once, on a hang-up or when a write to one of the returned writers finds its pipe closed.
// The cause is then syscall.EPIPE.
func Watch(cancel context.CancelCauseFunc, files ...*os.File) []io.Writer {
	var once sync.Once
	interrupt := func(cause error) { once.Do(func() { cancel(cause) }) }
	// Under nohup a hang-up is meant to change nothing.
	if !signal.Ignored(syscall.SIGHUP) {
		hangUps := make(chan os.Signal, 1)
		signal.Notify(hangUps, syscall.SIGHUP)
		go func() {
			<-hangUps
			interrupt(nil)
		}()
	}
	// This only turns the signal into a write error. A probe's broken connection raises it too, so it cannot be the cue.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	var writers []io.Writer
	for _, file := range files {
		writers = append(writers, pipeWriter{file, interrupt})
	}
	return writers
}

// Self sends this process an interrupt.
func Self(error) {
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Signal(os.Interrupt)
	}
}

type pipeWriter struct {
	file   *os.File
	closed context.CancelCauseFunc
}

func (w pipeWriter) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		w.closed(syscall.EPIPE)
	}
	return n, err
}

// FileOf returns the file that w is, or that Watch made it from. It is nil for any other writer.
func FileOf(w io.Writer) *os.File {
	if watched, ok := w.(pipeWriter); ok {
		return watched.file
	}
	file, _ := w.(*os.File)
	return file
}
