package layout

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// SelfName is the name of the lab's copy of the running program. Under that name the program acts as a part of the lab.
const SelfName = "hybrid-e2e-lab"

// ShapeFile records what the lab consists of, and shows that the folder is a lab's.
const ShapeFile = "shape.json"

// ProgramsMount is where nodes and containers see Dir.Programs.
const ProgramsMount = "/opt/lab"

// Dir is the folder of one lab. All that is in it belongs to the lab, and goes with it.
type Dir string

// Path returns the path of a file in the folder.
func (d Dir) Path(parts ...string) string {
	return filepath.Join(append([]string{string(d)}, parts...)...)
}

// Programs holds bin, cni and lib.
func (d Dir) Programs() string { return d.Path("programs") }

// Program returns the path of one of the lab's programs.
func (d Dir) Program(name string) string { return filepath.Join(d.Programs(), "bin", name) }

// Self is the copy of the program that made the lab.
func (d Dir) Self() string { return d.Program(SelfName) }

// Log returns the log of a process that is not in a pod.
func (d Dir) Log(name string) string { return d.Path("logs", name+".log") }

// Kubeconfig works from the machine's own network. It exists once the lab is ready.
func (d Dir) Kubeconfig() string { return d.Path("kubeconfig") }

// Cgroup is the name of the lab's cgroup in each hierarchy.
func (d Dir) Cgroup() string {
	sum := sha256.Sum256([]byte(d))
	return fmt.Sprintf("%s-%x", SelfName, sum[:6])
}

// SaveShape records what the lab is to consist of.
func (d Dir) SaveShape(shape Shape) error {
	data, err := json.Marshal(shape)
	if err != nil {
		return err
	}
	return os.WriteFile(d.Path(ShapeFile), data, 0o644)
}

// Shape reads what SaveShape recorded.
func (d Dir) Shape() (Shape, error) {
	var shape Shape
	data, err := os.ReadFile(d.Path(ShapeFile))
	if err == nil {
		err = json.Unmarshal(data, &shape)
	}
	if err != nil {
		return shape, fmt.Errorf("reading the lab's state: %w", err)
	}
	return shape, nil
}
