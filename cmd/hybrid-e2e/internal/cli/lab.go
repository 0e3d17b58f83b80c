package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/infra/lab"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

func newLabCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Run a real cluster with stand-in Windows nodes on this Linux machine",
		Long: "The lab is real Kubernetes in namespaces of this machine, with no route out.\n" +
			"Its Windows nodes are Linux stand-ins: it proves the harness and says nothing about Windows.\n" +
			lab.DirVariable + " chooses the folder of its state; each folder has a lab of its own.",
		Example: "  hybrid-e2e lab up\n  hybrid-e2e run --provider lab\n  hybrid-e2e lab down",
		// Without these, cobra answers a mistyped subcommand with help and status 0.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newLabUpCommand(), newLabDownCommand(), newLabExecCommand(), newLabKubeconfigCommand(),
		newLabFaultsCommand(), newLabInjectCommand(), newLabHealCommand(), newLabFetchCommand())
	return cmd
}

const cniUsage = "flannel (the default), or calico, which takes minutes to compile the first time"

func currentLab(cmd *cobra.Command) *lab.Lab {
	return lab.New(lab.Options{Progress: cmd.ErrOrStderr()})
}

func newLabUpCommand() *cobra.Command {
	options := lab.DefaultOptions()
	cmd := &cobra.Command{
		Use:     "up",
		Short:   "Start the lab, unless it is up",
		Example: "  hybrid-e2e lab up --linux 1 --windows 3\n  hybrid-e2e lab up --cni calico --fault calico-strict-affinity",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Progress = cmd.ErrOrStderr()
			started := time.Now()
			_, err := lab.New(options).Up(cmd.Context())
			return reportSetupFailure(cmd, err, config.ProviderLab, "", started)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&options.Linux, "linux", options.Linux, "number of Linux nodes")
	flags.IntVar(&options.Windows, "windows", options.Windows, "number of stand-in Windows nodes")
	flags.StringSliceVar(&options.Faults, "fault", nil, "inject the fault of this `name`, from 'lab faults' (repeatable)")
	flags.StringVar(&options.CNI, "cni", "", cniUsage)
	flags.StringVar(&options.CNIVersion, "flannel-version", "", "`version` of Flannel: "+strings.Join(lab.FlannelVersions(), ", ")+" (default the newest)")
	return cmd
}

func newLabDownCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "down",
		Short:   "Remove the lab, or what a crash left of it",
		Example: "  hybrid-e2e lab down",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return currentLab(cmd).Down(cmd.Context()) },
	}
}

func newLabExecCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "exec NODE|outside|control-plane -- COMMAND [ARGUMENT...]",
		Short:   "Run one of this machine's programs, as root, in a node's network",
		Example: "  hybrid-e2e lab exec windows-1 -- tcpdump -ni eth0 udp port 4789",
		Args: func(_ *cobra.Command, args []string) error {
			if len(labProgram(args)) == 0 {
				return errors.New("name a node, then -- and a command")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			streams := lab.Streams{In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr()}
			status, err := currentLab(cmd).Exec(cmd.Context(), args[0], labProgram(args), streams)
			if err == nil && status != 0 {
				return exit.With(status, nil)
			}
			return err
		},
	}
	// Flags after the node are the program's, with or without the dashes.
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func labProgram(args []string) []string {
	if len(args) > 1 && args[1] == "--" {
		return args[2:]
	}
	return args[min(1, len(args)):]
}

func newLabKubeconfigCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "kubeconfig",
		Short:   "Print the path of the lab's kubeconfig",
		Example: `  kubectl --kubeconfig "$(hybrid-e2e lab kubeconfig)" get nodes`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := currentLab(cmd).Kubeconfig(cmd.Context())
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			return err
		},
	}
}
