package runflags

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// YesUsage is the help of a run's --yes.
const YesUsage = "do not ask before creating anything; restarts on an existing cluster need it where there is no terminal"

// Consent returns the function that gets the user's yes, or nil if there is neither --yes nor a terminal to ask on.
func Consent(ctx context.Context, in io.Reader, out io.Writer, yes bool, question string) func() bool {
	if yes {
		return func() bool { return true }
	}
	if input, ok := in.(*os.File); ok && term.IsTerminal(int(input.Fd())) {
		return func() bool { return confirm(ctx, in, out, question) }
	}
	return nil
}

// confirm reads in the background, so that an interrupt is heard while it waits.
func confirm(ctx context.Context, in io.Reader, out io.Writer, question string) bool {
	fmt.Fprint(out, question+" [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
