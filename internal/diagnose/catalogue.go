package diagnose

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/hybrid-e2e/hybrid-e2e/reports/result"
)

//go:embed catalogue/*.yaml
var catalogueFiles embed.FS

// A cause is an entry of catalogue/objects.yaml or catalogue/traffic.yaml.
type cause struct {
	ID string `yaml:"id"`
	// Stage is the first that the cause breaks.
	Stage result.Stage `yaml:"stage"`
	// Breaks are stages in which it explains every pattern.
	Breaks []result.Stage `yaml:"breaks"`
	// Severity and Confidence default to error and confirmed.
	Severity   result.Severity   `yaml:"severity"`
	Confidence result.Confidence `yaml:"confidence"`
	// Local says that it breaks only the nodes that it names, and so cannot explain a failure elsewhere.
	Local bool `yaml:"local"`
	// Symptom says that it has a cause of its own, which comes first if it is found.
	Symptom bool `yaml:"symptom"`
	// Only are traits without which it cannot happen.
	Only []trait `yaml:"only"`
	// Sign is what its rule looks for, in Markdown.
	Sign      string `yaml:"sign"`
	Cause     string `yaml:"cause"`
	TellApart string `yaml:"tellApart"`
	Fix       string `yaml:"fix"`
	Link      string `yaml:"link"`
}

// A pattern is an entry of catalogue/patterns.yaml: a shape of failure in a run's results.
type pattern struct {
	ID string `yaml:"id"`
	// When is the shape, in Markdown.
	When string `yaml:"when"`
	// Checks, or failing those Stages, select the pattern where classify has no case of its own.
	Checks     []result.Check    `yaml:"checks"`
	Stages     []result.Stage    `yaml:"stages"`
	Severity   result.Severity   `yaml:"severity"`
	Confidence result.Confidence `yaml:"confidence"`
	Statement  string            `yaml:"statement"`
	Fix        string            `yaml:"fix"`
	Link       string            `yaml:"link"`
	// ExplainedBy are causes that lead the pattern if their rules find them.
	ExplainedBy []string `yaml:"explainedBy"`
	// Candidates are the causes offered if no rule finds one, the likeliest first.
	Candidates []string `yaml:"candidates"`
	// AlsoBreaks are the stages whose failures on the same nodes follow from this one, and are folded into it.
	AlsoBreaks []result.Stage `yaml:"alsoBreaks"`
}

type knowledge struct {
	objectCauses, trafficCauses []cause
	patterns                    []pattern
	causeByID                   map[string]*cause
}

var catalogue = sync.OnceValue(func() *knowledge {
	k := &knowledge{
		objectCauses: readCatalogue[cause]("objects"), trafficCauses: readCatalogue[cause]("traffic"),
		patterns: readCatalogue[pattern]("patterns"), causeByID: map[string]*cause{},
	}
	for _, causes := range [][]cause{k.objectCauses, k.trafficCauses} {
		for i := range causes {
			c := &causes[i]
			c.Severity, c.Confidence = cmp.Or(c.Severity, result.SeverityError), cmp.Or(c.Confidence, result.Confirmed)
			k.causeByID[c.ID] = c
		}
	}
	return k
})

func readCatalogue[T any](name string) []T {
	var entries []T
	text, err := catalogueFiles.ReadFile("catalogue/" + name + ".yaml")
	if err == nil {
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		decoder.KnownFields(true)
		err = decoder.Decode(&entries)
	}
	if err != nil {
		panic(fmt.Sprintf("the built-in catalogue of %s is broken: %v", name, err))
	}
	return entries
}

// cause returns an empty entry for an id that only a text rule knows.
func (k *knowledge) cause(id string) *cause {
	return cmp.Or(k.causeByID[id], &cause{ID: id})
}

// causeOrder is an id's place among the object causes. Other ids come after them.
func (k *knowledge) causeOrder(id string) int {
	if i := slices.IndexFunc(k.objectCauses, func(c cause) bool { return c.ID == id }); i >= 0 {
		return i
	}
	return len(k.objectCauses)
}

func (k *knowledge) patternOrder(id string) int {
	return slices.IndexFunc(k.patterns, func(p pattern) bool { return p.ID == id })
}

func (k *knowledge) pattern(id string) *pattern { return &k.patterns[k.patternOrder(id)] }
