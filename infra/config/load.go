package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/hybrid-e2e/hybrid-e2e/internal/exit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/inputlimit"
	"github.com/hybrid-e2e/hybrid-e2e/internal/textfile"
)

const maxFileBytes = 256 << 10

// Load reads a file over the defaults, and refuses keys and values that the format lacks.
// Whether the values fit together is left to Complete, since flags may still change them.
func Load(path string) (*Config, error) {
	text, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, exit.Usage(fmt.Errorf("reading the configuration: %w", err))
	}
	return parse(path, text)
}

// Marshal returns a file from which Load gives the configuration back.
func (c *Config) Marshal() ([]byte, error) {
	cluster := *c
	cluster.Run = nil
	text, err := yaml.Marshal(&cluster)
	if err != nil {
		return nil, fmt.Errorf("encoding the configuration: %w", err)
	}
	return text, nil
}

func parse(path string, text []byte) (*Config, error) {
	c := Default()
	c.APIVersion, c.source = "", source{path: path, lines: map[string]int{}}
	p := &problems{source: c.source}
	root := readDocument(text, p)
	if root == nil {
		return nil, p.err()
	}
	(&decoder{problems: p}).decode("", root, reflect.ValueOf(c).Elem())
	if c.APIVersion != FormatVersion && root.Kind == yaml.MappingNode {
		// In a file of another format every other complaint is noise.
		if c.APIVersion != "" {
			p.found = nil
			p.add("apiVersion", "this release reads %s, not %q", FormatVersion, c.APIVersion)
		} else {
			p.addAt(root.Line, "apiVersion", "is missing: begin the file with `apiVersion: %s`", FormatVersion)
		}
	}
	if err := p.err(); err != nil {
		return nil, err
	}
	return c, nil
}

// readDocument returns the file's one document, or nil after adding a problem.
func readDocument(text []byte, p *problems) *yaml.Node {
	if err := inputlimit.CheckYAML(text); err != nil {
		p.addAt(1, "", "%v", err)
		return nil
	}
	var root *yaml.Node
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			if root == nil {
				p.addAt(1, "", "the file is empty: begin it with `apiVersion: %s`", FormatVersion)
			}
			return root
		case err != nil:
			p.syntax(text, err)
			return nil
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case root != nil:
			p.addAt(document.Content[0].Line, "", "a second YAML document begins here, and a file describes one cluster")
			return nil
		default:
			root = document.Content[0]
		}
	}
}

var (
	// A text that does not parse has no nodes, and the parser gives the line only in its message.
	yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	badEscape = regexp.MustCompile(`escape|hexdecimal`)
)

// pasteAccidents break a file in ways that the parser's own message does not explain.
var pasteAccidents = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`), "indent with spaces, not tabs"},
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`(?m)^[^#\n]*\x{a0}`), "replace the no-break space with a plain one"},
}

func (p *problems) syntax(text []byte, err error) {
	for _, accident := range pasteAccidents {
		if at := accident.pattern.FindIndex(text); at != nil {
			p.addAt(1+bytes.Count(text[:at[0]], []byte("\n")), "", "not valid YAML: %s", accident.advice)
			return
		}
	}
	line, message := 1, err.Error()
	if parts := yamlError.FindStringSubmatch(message); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		message = parts[2]
	}
	if badEscape.MatchString(message) {
		message += ": put a path with backslashes in 'single quotes'"
	}
	p.addAt(max(line, 1), "", "not valid YAML: %s", message)
}
