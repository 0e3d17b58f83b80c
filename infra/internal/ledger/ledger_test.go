package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

var errInjected = errors.New("injected")

func open(t *testing.T, dir string) *Ledger {
	t.Helper()
	book := At(dir)
	NewWithT(t).Expect(book.Open()).To(Succeed())
	t.Cleanup(func() { book.Close() })
	return book
}

// world is what steps make. The step named in failAt makes its resource and then fails, as a crash would leave it.
type world struct {
	mutex  sync.Mutex
	made   []string
	runs   map[string]int
	failAt string
}

func (w *world) step(name string, parallel ...Step) Step {
	return Step{ID: name, Name: name, Creates: []Resource{{"thing", name}}, Parallel: parallel, Run: func(context.Context) error {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.made = append(w.made, name)
		w.runs[name]++
		if name == w.failAt {
			return errInjected
		}
		return nil
	}}
}

func (w *world) steps() []Step {
	return []Step{w.step("network"), {Name: "machines", Parallel: []Step{w.step("vm-1", w.step("disk-1")), w.step("vm-2")}}, w.step("cluster")}
}

func (w *world) remove(_ context.Context, resource Resource) error {
	if resource.Name == w.failAt {
		return errInjected
	}
	w.made = slices.DeleteFunc(w.made, func(name string) bool { return name == resource.Name })
	return nil
}

func TestAfterAFailureAtAnyStep(t *testing.T) {
	names := []string{"network", "vm-1", "disk-1", "vm-2", "cluster"}
	for _, name := range names {
		fail := func(t *testing.T) (*world, *Ledger) {
			g := NewWithT(t)
			w, dir := &world{runs: map[string]int{}, failAt: name}, filepath.Join(t.TempDir(), "state")
			first := open(t, dir)
			err := first.Run(t.Context(), w.steps(), io.Discard)
			g.Expect(err).To(MatchError(errInjected))
			g.Expect(err.Error()).To(HavePrefix(name + ": "))
			first.Close()
			w.failAt = ""
			second := open(t, dir)
			g.Expect(second.ID()).To(Equal(first.ID()))
			return w, second
		}
		t.Run(name+"/another process finishes", func(t *testing.T) {
			g := NewWithT(t)
			w, book := fail(t)
			g.Expect(book.Run(t.Context(), w.steps(), io.Discard)).To(Succeed())
			for _, other := range names {
				want := map[bool]int{false: 1, true: 2}[other == name]
				g.Expect(w.runs[other]).To(Equal(want), other)
			}
		})
		t.Run(name+"/another process removes all", func(t *testing.T) {
			g := NewWithT(t)
			w, book := fail(t)
			err := book.Unwind(t.Context(), w.remove, io.Discard)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(w.made).To(BeEmpty())
			_, err = os.Stat(book.dir)
			g.Expect(err).To(HaveOccurred(), "the folder is left")
		})
	}
}

func TestUnwindGoesOnPastAFailureAndRemembersIt(t *testing.T) {
	g := NewWithT(t)
	w, book := &world{runs: map[string]int{}}, open(t, filepath.Join(t.TempDir(), "state"))
	g.Expect(book.Run(t.Context(), w.steps(), io.Discard)).To(Succeed())
	w.failAt = "vm-2"
	var progress strings.Builder
	err := book.Unwind(t.Context(), w.remove, &progress)
	g.Expect(err).To(MatchError(errInjected))
	g.Expect(book.Resources()).To(HaveExactElements([]Resource{{"thing", "vm-2"}}))
	g.Expect(progress.String()).To(HavePrefix("Remove thing cluster"))
	g.Expect(progress.String()).To(HaveSuffix("network ...\n"))
	w.failAt = ""
	err = book.Run(t.Context(), w.steps(), io.Discard)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(w.runs["network"]).To(Equal(2))
}

func TestWhatIsSomeoneElsesIsNeverRecorded(t *testing.T) {
	g := NewWithT(t)
	book, taken := open(t, filepath.Join(t.TempDir(), "state")), errors.New("taken")
	claim := taken
	steps := []Step{{
		ID: "switch", Name: "switch", Creates: []Resource{{"switch", "s"}},
		Claim: func(context.Context) error { return claim },
		Run:   func(context.Context) error { return errInjected },
	}}
	err := book.Run(t.Context(), steps, io.Discard)
	g.Expect(err).To(MatchError(taken))
	g.Expect(book.Resources()).To(BeEmpty())
	// Once it is half made by us, finding it there is no obstacle.
	for _, claim = range []error{nil, taken} {
		g.Expect(book.Run(t.Context(), steps, io.Discard)).To(MatchError(errInjected))
	}
}

func TestOnlyOneProcessAtATime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	open(t, dir)
	NewWithT(t).Expect(At(dir).Open()).To(MatchError(ErrBusy))
}

func TestFormatOneOpensWhole(t *testing.T) {
	const saved = `{"version":1,"id":"abcdefghijkl","resources":[{"kind":"virtual machine","name":"windows-1"}],"done":["network"]}`
	book := At(t.TempDir())
	NewWithT(t).Expect(errors.Join(book.WriteFile("ledger.json", []byte(saved)), book.Read())).To(Succeed())
	NewWithT(t).Expect(book.ID()).To(Equal("abcdefghijkl"))
	NewWithT(t).Expect(book.Resources()).To(ContainElement(Resource{"virtual machine", "windows-1"}))
	NewWithT(t).Expect(book.isDone("network")).To(BeTrue())
}

func TestAnUnreadableRecordIsNotTakenForAnEmptyOne(t *testing.T) {
	g := NewWithT(t)
	for text, want := range map[string]string{`{"version": 3}`: "has format 3", `{"vers`: "is damaged"} {
		book := At(t.TempDir())
		g.Expect(book.WriteFile(recordFile, []byte(text))).To(Succeed())
		err := book.Read()
		g.Expect(err).To(HaveOccurred(), text)
		g.Expect(err.Error()).To(ContainSubstring(want), text)
	}
}

func TestASecretIsMadeOnceAndPrivate(t *testing.T) {
	g := NewWithT(t)
	book := open(t, filepath.Join(t.TempDir(), "state"))
	for _, offered := range []string{"first", "second"} {
		got, err := book.Secret("password", func() ([]byte, error) { return []byte(offered), nil })
		NewWithT(t).Expect(string(got), err).To(Equal("first"))
	}
	for _, path := range []string{book.dir, book.Path("password")} {
		info, err := os.Stat(path)
		g.Expect(err).NotTo(HaveOccurred(), path)
		g.Expect(runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0).To(BeFalse(), "%s: %v, %v", path, info, err)
	}
}

func TestDescribeRunsNothing(t *testing.T) {
	g := NewWithT(t)
	const want = ` 1. network
    + thing network
 2. machines
    - vm-1
      + thing vm-1
      - disk-1
        + thing disk-1
    - vm-2
      + thing vm-2
 3. cluster
    + thing cluster
`
	var w world
	var plan strings.Builder
	err := Describe(&plan, w.steps())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(plan.String()).To(Equal(want))
	g.Expect(w.made).To(BeNil())
}

// The file has each text that the providers recorded in format 1, and the ID that its step has now.
func TestFormatOneResumesWithoutRepeatingAStep(t *testing.T) {
	g := NewWithT(t)
	table, err := os.ReadFile("testdata/format1-steps.tsv")
	g.Expect(err).NotTo(HaveOccurred())
	saved := record{Version: 1, ID: "abcdefghijkl"}
	var steps []Step
	for row := range strings.Lines(string(table)) {
		text, id, _ := strings.Cut(strings.TrimSpace(row), "\t")
		saved.Done = append(saved.Done, text)
		steps = append(steps, Step{ID: id, Name: "reworded", Run: func(context.Context) error { return errors.New(id + " ran again") }})
	}
	dir := t.TempDir()
	encoded, _ := json.Marshal(saved)
	g.Expect(errors.Join(At(dir).WriteFile(recordFile, encoded), open(t, dir).Run(t.Context(), steps, io.Discard))).To(Succeed())
}
