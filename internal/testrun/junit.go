package testrun

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

var errNoReport = errors.New("no report was written")

// readJUnit records the tests in the reports that match a glob.
func (a *attempt) readJUnit(glob string) error {
	names := a.written(glob)
	if len(names) == 0 {
		return fmt.Errorf("%w at %s", errNoReport, glob)
	}
	return a.readJUnitFiles(names...)
}

func (a *attempt) readJUnitFiles(names ...string) error {
	for _, name := range names {
		content, err := a.checkout.ReadFile(name)
		if err != nil {
			return err
		}
		verdicts, err := parseJUnit(content)
		if err != nil {
			return fmt.Errorf("%s is not a whole JUnit report (%w)", name, err)
		}
		a.add(verdicts...)
	}
	return nil
}

type junitCase struct {
	Name     string       `xml:"name,attr"`
	Class    string       `xml:"classname,attr"`
	Status   string       `xml:"status,attr"`
	Failures []junitFault `xml:"failure"`
	Errors   []junitFault `xml:"error"`
	Skipped  *struct{}    `xml:"skipped"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func parseJUnit(content []byte) ([]verdict, error) {
	decoder := newXMLDecoder(content)
	var verdicts []verdict
	var suites []string
	sawSuite := false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && sawSuite {
			return verdicts, nil
		} else if errors.Is(err, io.EOF) {
			return nil, errors.New("it has no testsuite")
		} else if err != nil {
			return nil, err
		}
		switch element := token.(type) {
		case xml.EndElement:
			suites = suites[:len(suites)-1]
		case xml.StartElement:
			if element.Name.Local != "testcase" {
				sawSuite = sawSuite || strings.HasPrefix(element.Name.Local, "testsuite")
				suites = append(suites, attribute(element, "name"))
				continue
			}
			var c junitCase
			if err := decoder.DecodeElement(&c, &element); err != nil {
				return nil, err
			}
			if len(suites) > 0 {
				c.Class = cmp.Or(c.Class, suites[len(suites)-1])
			}
			verdicts = append(verdicts, c.verdict())
		}
	}
}

func (c junitCase) verdict() verdict {
	v := verdict{name: c.Name, outcome: Passed}
	if c.Class != "" && c.Class != c.Name {
		v.name = c.Class + "." + c.Name
	}
	if c.Skipped != nil || slices.Contains([]string{"notrun", "disabled", "skipped"}, c.Status) {
		v.outcome = Skipped
	}
	for _, fault := range slices.Concat(c.Failures, c.Errors) {
		v.outcome = Failed
		if !strings.Contains(fault.Text, fault.Message) {
			v.output += fault.Message + "\n"
		}
		v.output += fault.Text + "\n"
	}
	return v
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

// newXMLDecoder reads reports as runners write them: with the control
// characters of a test's output, which XML forbids.
func newXMLDecoder(content []byte) *xml.Decoder {
	content = bytes.Map(func(c rune) rune {
		if c < ' ' && c != '\n' && c != '\t' {
			return -1
		}
		return c
	}, colours.ReplaceAll(text.UTF8(content), nil))
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder
}
