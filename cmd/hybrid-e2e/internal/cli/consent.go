package cli

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// consent returns the function that gets the user's yes, or nil if there is neither --yes nor a terminal to ask on.
func consent(cmd *cobra.Command, yes bool, question string) func() bool {
	if yes {
		return func() bool { return true }
	}
	if input, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(input.Fd())) {
		return func() bool { return confirm(cmd, question) }
	}
	return nil
}

// confirm reads in the background, so that an interrupt is heard while it waits.
func confirm(cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.ErrOrStderr(), question+" [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-cmd.Context().Done():
		return false
	}
}
