package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/reports"
)

// printable is a result that can be printed as text and Markdown, and is its own JSON.
type printable interface {
	WriteText(io.Writer) error
	WriteMarkdown(io.Writer) error
}

type format[T printable] struct {
	name  string
	write func(T, io.Writer) error
}

// addPrinterFlag adds --output, and returns the function that checks it.
func addPrinterFlag[T printable](cmd *cobra.Command, more ...format[T]) func() (func(T, io.Writer) error, error) {
	writeJSON := func(value T, w io.Writer) error { return reports.WriteJSON(w, value) }
	formats := append([]format[T]{{"text", T.WriteText}, {"json", writeJSON}, {"markdown", T.WriteMarkdown}}, more...)
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	choices := strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
	chosen := cmd.Flags().StringP("output", "o", "text", "`format` to print: "+choices)
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
	return func() (func(T, io.Writer) error, error) {
		if *chosen == "md" {
			*chosen = "markdown"
		}
		if i := slices.Index(names, *chosen); i >= 0 {
			return formats[i].write, nil
		}
		return nil, exit.Usage(fmt.Errorf("--output %q is not a format: choose %s", *chosen, choices))
	}
}
