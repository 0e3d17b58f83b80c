package config

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

// SetRunFlags sets the flags that stand under `run` in the file. A flag on the command line outranks the file.
// It empties the path of a file that describes no cluster, since no provider needs that.
func SetRunFlags(flags *pflag.FlagSet, path *string) error {
	if *path == "" {
		return nil
	}
	file, err := Load(*path)
	if err != nil {
		return err
	}
	for _, option := range file.Run {
		flag := flags.Lookup(option.Name)
		if flag == nil || option.Name == "config" || option.Name == "help" {
			return exit.Usage(fmt.Errorf("%s:%d: run.%s: unknown key: the keys here are the flags of `hybrid-e2e run`, such as pod-patch", *path, option.Line, option.Name))
		}
		if flag.Changed {
			continue
		}
		placeholder, _ := pflag.UnquoteUsage(flag)
		_, isList := flag.Value.(pflag.SliceValue)
		if len(option.Values) > 1 && !isList && flag.Value.Type() != "key=value" {
			return exit.Usage(fmt.Errorf("%s:%d: run.%s: must be a single value", *path, option.Line, option.Name))
		}
		for _, value := range option.Values {
			if placeholder == "file" {
				value = file.source.resolve(value)
			}
			if err := flags.Set(option.Name, value); err != nil {
				return exit.Usage(fmt.Errorf("%s:%d: run.%s: %w", *path, option.Line, option.Name, err))
			}
		}
	}
	if !file.describesCluster() {
		*path = ""
	}
	return nil
}
