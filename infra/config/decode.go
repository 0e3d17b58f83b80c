package config

import (
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// maxValues stops a small file whose aliases multiply.
const maxValues = 20_000

// scalarForms says how each type of single value is written.
var scalarForms = map[reflect.Type]string{
	reflect.TypeFor[string]():        "a single value",
	reflect.TypeFor[int]():           "a whole number",
	reflect.TypeFor[bool]():          "true or false",
	reflect.TypeFor[time.Duration](): "a duration such as 8h",
	reflect.TypeFor[netip.Addr]():    "an address such as 192.0.2.10",
	reflect.TypeFor[netip.Prefix]():  "a range such as 10.77.0.0/16",
}

// decoder fills a struct from YAML. Unlike the library's own, it reports every mistake,
// in the file's terms rather than Go's, and notes the line of each key for later checks.
type decoder struct {
	*problems
	values int
}

func (d *decoder) decode(key string, node *yaml.Node, into reflect.Value) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if isNull(node) {
		return
	}
	form, isScalar := scalarForms[into.Type()]
	switch {
	case isScalar:
		if node.Kind != yaml.ScalarNode || decodeScalar(node, into) != nil {
			d.addAt(node.Line, key, "must be %s", form)
		}
	case into.Type() == reflect.TypeFor[[]RunOption]():
		into.Set(reflect.ValueOf(d.decodeRun(node)))
	case into.Kind() == reflect.Slice:
		d.decodeList(key, node, into)
	case node.Kind != yaml.MappingNode:
		d.addAt(node.Line, key, "must be a set of `key: value` lines")
	default:
		d.decodeMapping(key, node, into)
	}
}

func decodeScalar(node *yaml.Node, into reflect.Value) error {
	if into.Kind() != reflect.Int {
		return node.Decode(into.Addr().Interface())
	}
	// The library would refuse "2", round 1.5 down and read 010 as 8.
	number, err := strconv.Atoi(node.Value)
	into.SetInt(int64(number))
	return err
}

// admit counts a value, and tells whether the file is still within the limit.
func (d *decoder) admit(node *yaml.Node) bool {
	if d.values++; d.values == maxValues+1 {
		d.found = nil
		d.addAt(node.Line, "", "the file is over the limit of %d values", maxValues)
	}
	return d.values <= maxValues
}

func (d *decoder) decodeList(key string, node *yaml.Node, into reflect.Value) {
	if node.Kind != yaml.SequenceNode {
		d.addAt(node.Line, key, "must be a list, such as [first, second]")
		return
	}
	into.SetZero()
	for i, item := range node.Content {
		if !d.admit(item) {
			return
		}
		itemKey, value := fmt.Sprintf("%s[%d]", key, i), reflect.New(into.Type().Elem()).Elem()
		d.source.lines[itemKey] = item.Line
		d.decode(itemKey, item, value)
		into.Set(reflect.Append(into, value))
	}
}

func (d *decoder) decodeMapping(parent string, node *yaml.Node, into reflect.Value) {
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		if !d.admit(pair[0]) {
			return
		}
		name, line, value := pair[0].Value, pair[0].Line, pair[1]
		key := strings.TrimPrefix(parent+"."+name, ".")
		if first, repeated := seen[name]; repeated {
			d.addAt(line, key, "is set already, on line %d", first)
			continue
		}
		seen[name] = line
		if !isNull(value) {
			d.source.lines[key] = line
		}
		if pair[0].Tag == "!!merge" {
			d.addAt(line, key, "YAML's merge key is not supported: write the keys out")
		} else if into.Kind() == reflect.Map {
			d.decodeEntry(key, name, value, into)
		} else if fields := fieldsOf(into); fields[name].IsValid() {
			d.decode(key, value, fields[name])
		} else {
			d.addAt(line, key, "unknown key: %s", suggest(name, slices.Sorted(maps.Keys(fields))))
		}
	}
}

func (d *decoder) decodeEntry(key, name string, node *yaml.Node, into reflect.Value) {
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	value := reflect.New(into.Type().Elem()).Elem()
	d.decode(key, node, value)
	into.SetMapIndex(reflect.ValueOf(name), value)
}

func fieldsOf(section reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, value := range section.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" {
			fields[name] = value
		}
	}
	return fields
}

func suggest(name string, known []string) string {
	plain := strings.NewReplacer("-", "", "_", "").Replace(name)
	for _, candidate := range known {
		if strings.EqualFold(strings.TrimSuffix(plain, "s"), strings.TrimSuffix(candidate, "s")) {
			return "did you mean " + candidate + "?"
		}
	}
	return "the keys here are " + strings.Join(known, ", ")
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }
