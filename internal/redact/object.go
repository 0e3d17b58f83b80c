package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// networkSetting is the name of a variable or ConfigMap key that bears on the network.
	networkSetting = regexp.MustCompile(`(?i)^(?:kube|k8s|calico|felix|flannel|cni|ip6?(?:_|$)|node_?(?:name|ip)|pod_|cluster|datastore|` +
		`vxlan|veth|metallb|antrea|rke2|k3s|hns|dns|source_?vip|enable[_-]|typha|(?:https?|no)_proxy|map(?:roles|users)$)|` +
		`\.(?:conf|conflist|json|ya?ml)$|configuration$|^config$|^corefile$`)
	// networkAnnotation is the key of an annotation that Kubernetes or a network add-on defines.
	networkAnnotation = regexp.MustCompile(`^(?:[^/]*\.)?(?:kubernetes\.io|k8s\.io|coreos\.com|projectcalico\.org|tigera\.io|metallb\.io|` +
		`metallb\.universe\.tf|rke2\.io|k3s\.io|antrea\.io|ovn\.org|openshift\.io|amazonaws\.com|helm\.sh|cattle\.io|hybrid-e2e)/`)
	// harmlessValue is a switch, a log level, a tunnel's type, a port, a duration, or a list of IPv4 addresses.
	harmlessValue = regexp.MustCompile(`^(?i:|true|false|auto|none|trace|debug|info|warn|warning|error|vxlan|geneve|\d{1,5}(?:ms|[smh])?|(?:\d{1,3}(?:\.\d{1,3}){3}(?:[/:]\d+)?,?)+)$`)
)

// Object returns a redacted copy of anything that survives a round trip through JSON: one Kubernetes object, or a
// whole snapshot.
//
// Environment variables, annotations and ConfigMap entries keep their values only if they bear on the network.
// Arguments lose the values of secret flags, as do RKE2's and K3s's node-args. All other strings go through Text.
// A value that was removed for its name is remembered, and so also removed from the object's log lines and messages.
func Object[T any](object T) (T, error) {
	r := newRedactor()
	tree, err := redactedTree(r, object)
	if err != nil {
		return *new(T), err
	}
	return fromTree[T](tree)
}

// List is Object for a list too long to decode at once. It copies the list only if something in it changes.
func List[T any](objects []T) ([]T, error) {
	const pageSize = 200
	r, redacted, copied := newRedactor(), objects, false
	for start := 0; start < len(objects); start += pageSize {
		tree, err := redactedTree(r, objects[start:min(start+pageSize, len(objects))])
		if err != nil {
			return nil, err
		}
		if !r.changed {
			continue
		}
		clean, err := fromTree[[]T](tree)
		if err != nil {
			return nil, err
		}
		if !copied {
			redacted, copied = slices.Clone(objects), true
		}
		copy(redacted[start:], clean)
	}
	return redacted, nil
}

// redactedTree returns the object as decoded JSON, and sets r.changed to whether redaction altered it.
func redactedTree[T any](r *redactor, object T) (tree any, err error) {
	encoded, err := json.Marshal(object)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber()
		err = decoder.Decode(&tree)
	}
	if err != nil {
		return nil, fmt.Errorf("redacting %T: %w", object, err)
	}
	r.changed, r.learnt = false, false
	if tree = r.walk("", tree); r.learnt {
		// A message may have come before the variable whose value it quotes.
		tree = r.walk("", tree)
	}
	return tree, nil
}

func fromTree[T any](tree any) (object T, err error) {
	encoded, err := json.Marshal(tree)
	if err == nil {
		err = json.Unmarshal(encoded, &object)
	}
	if err != nil {
		return object, fmt.Errorf("redacting %T: %w", object, err)
	}
	return object, nil
}

func newRedactor() *redactor { return &redactor{secretKeys: map[string]bool{}} }

// A redactor edits decoded JSON in place.
type redactor struct {
	// learnt is set when a secret has been remembered.
	learnt bool
	// secretKeys caches isSecretKey, since every object has the same few keys.
	secretKeys map[string]bool
	// changed lets List keep a page as it is, so every edit of a tree must set it.
	changed bool
}

// edit returns after, and notes whether it differs from before.
func (r *redactor) edit(before, after string) string {
	r.changed = r.changed || before != after
	return after
}

func (r *redactor) isSecretKey(key string) bool {
	secret, known := r.secretKeys[key]
	if !known {
		secret = isSecretKey(key)
		r.secretKeys[key] = secret
	}
	return secret
}

// walk redacts decoded JSON that is found under key.
func (r *redactor) walk(key string, node any) any {
	switch node := node.(type) {
	case string:
		return r.edit(node, r.text(key, node))
	case []any:
		if key == "args" || key == "command" {
			r.maskFlagValues(node)
		}
		for i := range node {
			node[i] = r.walk(key, node[i])
		}
	case map[string]any:
		for name, child := range node {
			if name == "managedFields" || name == "binaryData" {
				delete(node, name)
				r.changed = true
			} else if text, ok := child.(string); ok {
				node[name] = r.edit(text, r.field(key, name, text, node))
			} else {
				node[name] = r.walk(name, child)
			}
		}
	}
	return node
}

func (r *redactor) text(key, text string) string {
	if r.isSecretKey(key) && text != "" {
		return r.remove(text)
	}
	return Text(text)
}

// field redacts one string of an object that is found under key.
func (r *redactor) field(key, name, text string, object map[string]any) string {
	switch {
	case key == "env" && name == "value":
		variable, _ := object["name"].(string)
		return r.setting(variable, text)
	case key == "httpHeaders" && name == "value":
		return Mask
	case key == "annotations":
		return r.annotation(name, text)
	case key == "data" || key == "stringData":
		return r.setting(name, text)
	case slices.Contains([]string{"labels", "matchLabels", "selector", "nodeSelector"}, key):
		return byNameAndForm(text)
	case slices.Contains([]string{"name", "namespace", "nodeName", "kind"}, name):
		// Rules find objects by these, and a weak password can be the same as a name.
		return byNameAndForm(text)
	}
	return r.text(name, text)
}

func (r *redactor) setting(name, text string) string {
	switch {
	case isSecretKey(name) && text != "":
		return r.remove(text)
	case networkSetting.MatchString(name), harmlessValue.MatchString(text):
		return Text(text)
	}
	return Mask
}

func (r *redactor) annotation(name, text string) string {
	switch {
	case isSecretKey(name):
		return r.remove(text)
	case strings.HasSuffix(name, "/last-applied-configuration"), !networkAnnotation.MatchString(name):
		return Mask
	case strings.HasSuffix(name, "/node-args"):
		return r.embedded("args", text)
	case strings.HasSuffix(name, "/node-env"):
		return r.embedded("data", text)
	}
	return Text(text)
}

// embedded redacts JSON that is kept in a string, as if it stood under key.
func (r *redactor) embedded(key, text string) string {
	var tree any
	if json.Unmarshal([]byte(text), &tree) != nil {
		return Text(text)
	}
	encoded, err := json.Marshal(r.walk(key, tree))
	if err != nil {
		return Mask
	}
	return string(encoded)
}

// maskFlagValues masks what follows a secret flag, in the same argument or the next.
func (r *redactor) maskFlagValues(args []any) {
	secretFollows := false
	for i := range args {
		arg, _ := args[i].(string)
		name, text, joined := strings.Cut(arg, "=")
		isFlag := strings.HasPrefix(arg, "-")
		isSecret := isFlag && !strings.ContainsAny(name, " \n") && isSecretKey(name)
		switch {
		case isSecret && joined:
			args[i] = r.edit(arg, name+"="+r.remove(text))
		case secretFollows && !isFlag:
			args[i] = r.edit(arg, r.remove(arg))
		}
		secretFollows = isSecret && !joined
	}
}

func (r *redactor) remove(secret string) string {
	r.learnt = r.learnt || secret != Mask
	RememberValues(secret)
	return Mask
}
