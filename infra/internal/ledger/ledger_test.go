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
)

var errInjected = errors.New("injected")

func open(t *testing.T, dir string) *Ledger {
	t.Helper()
	book := At(dir)
	if err := book.Open(); err != nil {
		t.Fatal(err)
	}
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
			w, dir := &world{runs: map[string]int{}, failAt: name}, filepath.Join(t.TempDir(), "state")
			first := open(t, dir)
			if err := first.Run(t.Context(), w.steps(), io.Discard); !errors.Is(err, errInjected) || !strings.HasPrefix(err.Error(), name+": ") {
				t.Fatalf("got %v", err)
			}
			first.Close()
			w.failAt = ""
			second := open(t, dir)
			if second.ID() != first.ID() {
				t.Errorf("the id changed from %s to %s", first.ID(), second.ID())
			}
			return w, second
		}
		t.Run(name+"/another process finishes", func(t *testing.T) {
			w, book := fail(t)
			if err := book.Run(t.Context(), w.steps(), io.Discard); err != nil {
				t.Fatal(err)
			}
			for _, other := range names {
				if want := map[bool]int{false: 1, true: 2}[other == name]; w.runs[other] != want {
					t.Errorf("%s ran %d times, want %d", other, w.runs[other], want)
				}
			}
		})
		t.Run(name+"/another process removes all", func(t *testing.T) {
			w, book := fail(t)
			if err := book.Unwind(t.Context(), w.remove, io.Discard); err != nil || len(w.made) > 0 {
				t.Errorf("%v is left: %v", w.made, err)
			}
			if _, err := os.Stat(book.dir); err == nil {
				t.Error("the folder is left")
			}
		})
	}
}

func TestUnwindGoesOnPastAFailureAndRemembersIt(t *testing.T) {
	w, book := &world{runs: map[string]int{}}, open(t, filepath.Join(t.TempDir(), "state"))
	if err := book.Run(t.Context(), w.steps(), io.Discard); err != nil {
		t.Fatal(err)
	}
	w.failAt = "vm-2"
	var progress strings.Builder
	if err := book.Unwind(t.Context(), w.remove, &progress); !errors.Is(err, errInjected) || !slices.Equal(book.Resources(), []Resource{{"thing", "vm-2"}}) {
		t.Fatalf("%v is recorded after %v", book.Resources(), err)
	}
	if !strings.HasPrefix(progress.String(), "Remove thing cluster") || !strings.HasSuffix(progress.String(), "network ...\n") {
		t.Errorf("not newest first:\n%s", &progress)
	}
	w.failAt = ""
	if err := book.Run(t.Context(), w.steps(), io.Discard); err != nil || w.runs["network"] != 2 {
		t.Errorf("what was removed is not made again: %v, %v", w.runs, err)
	}
}

func TestWhatIsSomeoneElsesIsNeverRecorded(t *testing.T) {
	book, taken := open(t, filepath.Join(t.TempDir(), "state")), errors.New("taken")
	claim := taken
	steps := []Step{{
		ID: "switch", Name: "switch", Creates: []Resource{{"switch", "s"}},
		Claim: func(context.Context) error { return claim },
		Run:   func(context.Context) error { return errInjected },
	}}
	if err := book.Run(t.Context(), steps, io.Discard); !errors.Is(err, taken) || len(book.Resources()) > 0 {
		t.Fatalf("%v is recorded after %v", book.Resources(), err)
	}
	// Once it is half made by us, finding it there is no obstacle.
	for _, claim = range []error{nil, taken} {
		if err := book.Run(t.Context(), steps, io.Discard); !errors.Is(err, errInjected) {
			t.Fatalf("got %v", err)
		}
	}
}

func TestOnlyOneProcessAtATime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	open(t, dir)
	if err := At(dir).Open(); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v", err)
	}
}

func TestFormatOneOpensWhole(t *testing.T) {
	const saved = `{"version":1,"id":"abcdefghijkl","resources":[{"kind":"virtual machine","name":"windows-1"}],"done":["network"]}`
	book := At(t.TempDir())
	if err := errors.Join(book.WriteFile("ledger.json", []byte(saved)), book.Read()); err != nil {
		t.Fatal(err)
	}
	if book.ID() != "abcdefghijkl" || !book.Has(Resource{"virtual machine", "windows-1"}) || !book.isDone("network") {
		t.Errorf("got %+v", book.record)
	}
}

func TestAnUnreadableRecordIsNotTakenForAnEmptyOne(t *testing.T) {
	for text, want := range map[string]string{`{"version": 3}`: "has format 3", `{"vers`: "is damaged"} {
		book := At(t.TempDir())
		if err := book.WriteFile(recordFile, []byte(text)); err != nil {
			t.Fatal(err)
		}
		if err := book.Read(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestASecretIsMadeOnceAndPrivate(t *testing.T) {
	book := open(t, filepath.Join(t.TempDir(), "state"))
	for _, offered := range []string{"first", "second"} {
		if got, err := book.Secret("password", func() ([]byte, error) { return []byte(offered), nil }); string(got) != "first" {
			t.Errorf("got %q, %v", got, err)
		}
	}
	for _, path := range []string{book.dir, book.Path("password")} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestDescribeRunsNothing(t *testing.T) {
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
	if err := Describe(&plan, w.steps()); err != nil || plan.String() != want || w.made != nil {
		t.Errorf("%v, after making %v:\n%s", err, w.made, &plan)
	}
}

// The file has each text that the providers recorded in format 1, and the ID that its step has now.
func TestFormatOneResumesWithoutRepeatingAStep(t *testing.T) {
	table, err := os.ReadFile("testdata/format1-steps.tsv")
	if err != nil {
		t.Fatal(err)
	}
	saved := record{Version: 1, ID: "abcdefghijkl"}
	var steps []Step
	for row := range strings.Lines(string(table)) {
		text, id, _ := strings.Cut(strings.TrimSpace(row), "\t")
		saved.Done = append(saved.Done, text)
		steps = append(steps, Step{ID: id, Name: "reworded", Run: func(context.Context) error { return errors.New(id + " ran again") }})
	}
	dir := t.TempDir()
	encoded, _ := json.Marshal(saved)
	if err := errors.Join(At(dir).WriteFile(recordFile, encoded), open(t, dir).Run(t.Context(), steps, io.Discard)); err != nil {
		t.Error(err)
	}
}
