// Package addons installs what a hybrid cluster needs beyond Kubernetes: a CNI, kube-proxy for Windows,
// MetalLB and Traefik. Each function turns a manifest into an Addon with the settings that Windows nodes require.
package addons

import (
	"bufio"
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"text/template"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/e2e-framework/klient/decoder"

	"github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit"
)

//go:embed manifests scripts
var embedded embed.FS

// Addon is a set of objects that are installed together.
type Addon struct {
	Name string
	// Objects are applied in order. A caller may change them first.
	Objects []*unstructured.Unstructured
	// MaxRestarts is how often a container may crash before the wait for it ends. Zero allows for five.
	MaxRestarts int32
	// operated lists the workloads that an operator makes from Objects.
	operated []workload
}

// FromManifest reads an add-on as it stands.
func FromManifest(name string, manifest []byte) (*Addon, error) {
	addon := &Addon{Name: name}
	if err := addon.add(manifest); err != nil {
		return nil, err
	}
	if len(addon.Objects) == 0 {
		return nil, fmt.Errorf("the manifest of %s holds no object", name)
	}
	return addon, nil
}

// Find returns the object of that kind and name, or nil.
func (a *Addon) Find(kind, name string) *unstructured.Unstructured {
	for _, object := range a.Objects {
		if object.GetKind() == kind && object.GetName() == name {
			return object
		}
	}
	return nil
}

// need is Find for an object without which the manifest is not the add-on's.
func (a *Addon) need(kind, name string) (*unstructured.Unstructured, error) {
	if object := a.Find(kind, name); object != nil {
		return object, nil
	}
	return nil, fmt.Errorf("the manifest of %s has no %s named %s: is it the right file?", a.Name, kind, name)
}

// add appends a manifest's objects, with every workload kept to the system that it was written for.
func (a *Addon) add(manifest []byte) error {
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(manifest)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = a.addDocument(document)
		}
		if err != nil {
			return fmt.Errorf("reading document %d of the manifest of %s: %w", number, a.Name, err)
		}
	}
}

func (a *Addon) addDocument(document []byte) error {
	asJSON, err := inputlimit.YAMLToJSON(document)
	if err != nil || string(asJSON) == "null" {
		return err
	}
	object := &unstructured.Unstructured{}
	if !bytes.HasPrefix(asJSON, []byte("{")) || decoder.Decode(bytes.NewReader(asJSON), object) != nil {
		return errors.New("it is not a Kubernetes object with an apiVersion and a kind")
	}
	if object.IsList() {
		return object.EachListItem(func(item runtime.Object) error { return a.addObject(item.(*unstructured.Unstructured)) })
	}
	return a.addObject(object)
}

func (a *Addon) addObject(object *unstructured.Unstructured) error {
	if object.GetName() == "" {
		return fmt.Errorf("the %s has no name", object.GetKind())
	}
	a.Objects = append(a.Objects, object)
	return pinToOS(object)
}

// addOwn appends one of the embedded manifests. Its template quotes each value with printf "%q".
func addOwn[Values any](a *Addon, file string, values Values) error {
	parsed, err := template.ParseFS(embedded, "manifests/"+file)
	if err != nil {
		return fmt.Errorf("reading %s: %w", file, err)
	}
	var manifest bytes.Buffer
	if err := parsed.Execute(&manifest, values); err != nil {
		return fmt.Errorf("filling in %s: %w", file, err)
	}
	return a.add(manifest.Bytes())
}
