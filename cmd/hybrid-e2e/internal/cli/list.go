package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/e2e"
	"github.com/hybrid-e2e/hybrid-e2e/internal/engine"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/plaintext"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/internal/runflags"
	"github.com/hybrid-e2e/hybrid-e2e/internal/waits"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
	"github.com/hybrid-e2e/hybrid-e2e/suites"
)

func newListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List specs, images or waits, without a cluster", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return exit.Usage(fmt.Errorf("say what to list: specs, images or waits"))
		},
	}
	cmd.AddCommand(newListSpecsCommand(), newListImagesCommand(), newListWaitsCommand())
	return cmd
}

type listedSpec struct {
	Name          string       `json:"name"`
	Profile       string       `json:"profile"`
	Stage         result.Stage `json:"stage"`
	Check         result.Check `json:"check"`
	Labels        []string     `json:"labels"`
	Prerequisites []string     `json:"prerequisites"`
}

func newListSpecsCommand() *cobra.Command {
	var options e2e.Options
	var output string
	cmd := &cobra.Command{
		Use: "specs", Short: "List the specs that a run would report, prerequisites included", Args: cobra.NoArgs,
		Example: "  hybrid-e2e list specs --focus windows\n  hybrid-e2e list specs --profile extended --output json",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if output != "text" && output != "json" {
				return exit.Usage(fmt.Errorf("the output %q is neither text nor json", output))
			}
			runflags.DefaultFilters(cmd.Flags(), &options)
			filter := engine.Filter{Profile: options.Profile, Focus: options.Focus, Skip: options.Skip, Labels: options.LabelFilter}
			specs, err := suites.All().Select(filter)
			if err != nil {
				return exit.Usage(err)
			}
			printWarnings(cmd, suites.All().Warnings(filter))
			var names []string
			var listed []listedSpec
			for _, spec := range specs {
				entry := listedSpec{spec.Name(), spec.Profile.String(), spec.Stage, spec.Check, spec.Labels(), []string{}}
				for _, prerequisite := range suites.All().Prerequisites(spec) {
					entry.Prerequisites = append(entry.Prerequisites, prerequisite.Name())
				}
				names, listed = append(names, entry.Name), append(listed, entry)
			}
			if output == "json" {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetIndent("", "  ")
				return encoder.Encode(map[string][]listedSpec{"specs": listed})
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(names, "\n"))
			return err
		},
	}
	runflags.AddFilters(cmd.Flags(), &options)
	cmd.Flags().StringVarP(&output, "output", "o", "text", "text or json")
	return cmd
}

func newListImagesCommand() *cobra.Command {
	var images e2e.Images
	cmd := &cobra.Command{
		Use: "images", Short: "List the images that a run may pull, to mirror them", Args: cobra.NoArgs,
		Example: "  hybrid-e2e list images\n  hybrid-e2e list images --mirror registry.k8s.io=mirror.example/k8s",
		RunE: func(cmd *cobra.Command, _ []string) error {
			names, err := images.List()
			if err != nil {
				return exit.Usage(err)
			}
			printWarnings(cmd, images.Warnings())
			_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(names, "\n"))
			return err
		},
	}
	runflags.AddImages(cmd.Flags(), &images)
	return cmd
}

func newListWaitsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "waits", Short: "List the waits that --wait can set", Args: cobra.NoArgs,
		Example: "  hybrid-e2e list waits",
		RunE: func(cmd *cobra.Command, _ []string) error {
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "NAME\tDEFAULT\tIN THE LAB\tWAITS FOR")
			for _, row := range waits.Table {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.Name, row.Real, row.Lab, row.For)
			}
			return table.Flush()
		},
	}
}

func printWarnings(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", plaintext.Line(redact.Text(warning)))
	}
}
