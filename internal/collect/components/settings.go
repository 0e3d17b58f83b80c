package components

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hybrid-e2e/hybrid-e2e/internal/cluster"
	"github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/redact"
	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

const (
	maxSettings   = 500
	maxValueBytes = 4000
	omitted       = "(omitted)"
)

var (
	// namesObjects matches the settings whose values are namespaces, or objects in them, which may be tenants'.
	namesObjects = regexp.MustCompile(`(?i)namespace|(?:certificate|service|configmap)$`)
	// credentialsFile holds no setting, and differs in every new cluster.
	credentialsFile = regexp.MustCompile(`^kubeconfig|\.(?:crt|pem)$`)
)

// settingList gathers the settings of a component in a namespace.
type settingList struct {
	namespace string
	settings  []result.Setting
}

// add joins the values of a flag that is given twice.
func (l *settingList) add(name, value string) {
	if namesObjects.MatchString(name) && slices.ContainsFunc(strings.Split(value, ","), l.mayBeTenants) {
		value = omitted
	}
	if len(value) > maxValueBytes {
		value = value[:maxValueBytes] + " [...]"
	}
	if i := slices.IndexFunc(l.settings, func(s result.Setting) bool { return s.Name == name }); i >= 0 {
		l.settings[i].Value += ", " + value
	} else if len(l.settings) < maxSettings {
		l.settings = append(l.settings, result.Setting{Name: name, Value: value})
	}
}

func (l *settingList) mayBeTenants(value string) bool {
	namespace, _, _ := strings.Cut(value, "/")
	return !slices.Contains([]string{"", "true", "false", l.namespace}, namespace) && !cluster.IsSystemNamespace(namespace) && !strings.HasPrefix(value, "$(")
}

// describeContainer takes one that has been redacted.
func describeContainer(container corev1.Container, namespace string) result.Container {
	flags, env := settingList{namespace: namespace}, settingList{namespace: namespace}
	var command []string
	words := slices.Concat(container.Command, container.Args)
	for i := 0; i < len(words); i++ {
		name, value, joined := strings.Cut(words[i], "=")
		switch {
		case !strings.HasPrefix(name, "-"):
			command = append(command, words[i])
		case joined:
			flags.add(name, value)
		case i+1 < len(words) && !strings.HasPrefix(words[i+1], "-"):
			i++
			flags.add(name, words[i])
		default:
			flags.add(name, "true")
		}
	}
	for _, variable := range container.Env {
		env.add(variable.Name, valueOf(variable))
	}
	return result.Container{Name: container.Name, Image: container.Image, Command: strings.Join(command, " "), Flags: flags.settings, Env: env.settings}
}

func valueOf(variable corev1.EnvVar) string {
	switch from := variable.ValueFrom; {
	case from == nil:
		return variable.Value
	case from.FieldRef != nil:
		return "$(" + from.FieldRef.FieldPath + ")"
	case from.ConfigMapKeyRef != nil:
		return fmt.Sprintf("$(%s of the ConfigMap %s)", from.ConfigMapKeyRef.Key, from.ConfigMapKeyRef.Name)
	case from.ResourceFieldRef != nil:
		return "$(" + from.ResourceFieldRef.Resource + ")"
	default:
		return redact.Mask
	}
}

// settingsOf takes a ConfigMap's data that has been redacted.
func settingsOf(data map[string]string, namespace string) []result.Setting {
	list := settingList{namespace: namespace}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if credentialsFile.MatchString(key) {
			continue
		}
		if document := parseMapping([]byte(data[key])); document != nil {
			list.addValues(key+": ", document)
		} else {
			list.add(key, data[key])
		}
	}
	return list.settings
}

func settingsOfSpec(object unstructured.Unstructured) ([]result.Setting, error) {
	spec, err := redact.Object(object.Object["spec"])
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(spec)
	var list settingList
	if document := parseMapping(text); document != nil {
		list.addValues("", document)
	}
	return list.settings, err
}

// parseMapping returns nil for text that is no JSON object or YAML mapping.
func parseMapping(text []byte) *yaml.Node {
	var document yaml.Node
	if inputlimit.CheckYAML(text) != nil || yaml.Unmarshal(text, &document) != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil
	}
	return document.Content[0]
}

// addValues names each value that is set by its path, such as Backend.Port, so that a comparison can say which one changed.
func (l *settingList) addValues(prefix string, mapping *yaml.Node) {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		l.addValue(prefix+mapping.Content[i].Value, mapping.Content[i+1])
	}
}

func (l *settingList) addValue(name string, node *yaml.Node) {
	switch {
	case node.Kind == yaml.MappingNode:
		l.addValues(name+".", node)
	case node.Kind == yaml.SequenceNode:
		for i, item := range node.Content {
			l.addValue(fmt.Sprintf("%s[%d]", name, i), item)
		}
	case node.Value != "" && node.Tag != "!!null":
		l.add(name, node.Value)
	}
}
