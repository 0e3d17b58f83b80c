package config

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// RunOption is a key of the section `run`: a flag of `hybrid-e2e run`, and a value for each time that it is given.
type RunOption struct {
	Name   string
	Values []string
	Line   int
}

// decodeRun takes a list for a flag that is repeated, and a mapping for one that takes key=value.
func (d *decoder) decodeRun(node *yaml.Node) (options []RunOption) {
	if node.Kind != yaml.MappingNode {
		d.addAt(node.Line, "run", "must be a set of `key: value` lines")
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		option, key := RunOption{Name: pair[0].Value, Line: pair[0].Line}, "run."+pair[0].Value
		if first := slices.IndexFunc(options, func(other RunOption) bool { return other.Name == option.Name }); first >= 0 {
			d.addAt(option.Line, key, "is set already, on line %d", options[first].Line)
		}
		switch value := cmp.Or(pair[1].Alias, pair[1]); {
		case !d.admit(value):
			return nil
		case isNull(value):
		case value.Kind == yaml.ScalarNode:
			option.Values = []string{value.Value}
		case value.Kind == yaml.SequenceNode:
			d.decode(key, value, reflect.ValueOf(&option.Values).Elem())
		default:
			var entries map[string]string
			d.decode(key, value, reflect.ValueOf(&entries).Elem())
			for _, name := range slices.Sorted(maps.Keys(entries)) {
				option.Values = append(option.Values, name+"="+entries[name])
			}
		}
		options = append(options, option)
	}
	return options
}

// describesCluster is false of a file that has only the section `run`.
func (c *Config) describesCluster() bool {
	for key := range c.source.lines {
		if section, _, _ := strings.Cut(key, "."); section != "apiVersion" && section != "run" {
			return true
		}
	}
	return len(c.Run) == 0
}
