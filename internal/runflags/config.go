package runflags

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/hybrid-e2e/hybrid-e2e/e2e"
	"github.com/hybrid-e2e/hybrid-e2e/infra/config"
	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
)

// ApplyConfig sets the flags that stand under `run` in the file of --config. A flag on the command line outranks the file.
func ApplyConfig(flags *pflag.FlagSet, o *e2e.Options) error {
	if o.Config == "" {
		return nil
	}
	file, err := config.Load(o.Config)
	if err != nil {
		return err
	}
	for _, option := range file.Run {
		flag := flags.Lookup(option.Name)
		if flag == nil || option.Name == "config" || option.Name == "help" {
			return exit.Usage(fmt.Errorf("%s:%d: run.%s: unknown key: the keys here are the flags of `hybrid-e2e run`, such as pod-patch", o.Config, option.Line, option.Name))
		}
		if flag.Changed {
			continue
		}
		placeholder, _ := pflag.UnquoteUsage(flag)
		_, isList := flag.Value.(pflag.SliceValue)
		if len(option.Values) > 1 && !isList && flag.Value.Type() != pairsType {
			return exit.Usage(fmt.Errorf("%s:%d: run.%s: must be a single value", o.Config, option.Line, option.Name))
		}
		for _, value := range option.Values {
			if placeholder == "file" {
				value = file.Path(value)
			}
			if err := flags.Set(option.Name, value); err != nil {
				return exit.Usage(fmt.Errorf("%s:%d: run.%s: %w", o.Config, option.Line, option.Name, err))
			}
		}
	}
	if !file.DescribesCluster() {
		o.Config = ""
	}
	return nil
}
