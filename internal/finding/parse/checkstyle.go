package parse

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// rulePrefixes are what tools put before their own rule names in Checkstyle's source attribute.
var rulePrefixes = map[string]string{"eslint.rules.": "eslint", "ShellCheck.": "shellcheck"}

func readCheckstyle(r *Report, in *bufio.Reader, _ Options) error {
	return eachXML(in, "<checkstyle", r.readCheckstyleDocument)
}

// eachXML visits the documents that start a line with a declaration or with root, and passes over other text.
func eachXML(in *bufio.Reader, root string, visit func(*xml.Decoder) error) error {
	for {
		head, err := nextText(in)
		if err != nil || len(head) == 0 {
			return err
		}
		if bytes.HasPrefix(head, []byte("<?xml")) || bytes.HasPrefix(head, []byte(root)) {
			decoder := xml.NewDecoder(in)
			decoder.CharsetReader = declaredCharset
			err = visit(decoder)
		} else {
			_, err = readLine(in)
		}
		if err != nil {
			return err
		}
	}
}

func (r *Report) readCheckstyleDocument(decoder *xml.Decoder) error {
	file := ""
	for depth := 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return describeXML(err)
		}
		switch element := token.(type) {
		case xml.EndElement:
			if depth--; depth == 0 {
				return nil
			}
		case xml.StartElement:
			if depth++; depth > MaxDepth {
				return errTooDeep
			}
			file = r.addCheckstyle(element, file)
		}
	}
}

// addCheckstyle takes one element, and returns the file that the following ones belong to.
func (r *Report) addCheckstyle(element xml.StartElement, file string) string {
	attributes := map[string]string{}
	for _, attribute := range element.Attr {
		attributes[attribute.Name.Local] = attribute.Value
	}
	switch name := element.Name.Local; {
	case name == "checkstyle":
		r.recognised = true
	case name == "file":
		return attributes["name"]
	case name == "exception" && r.recognised:
		r.add(Diagnostic{Path: file, Message: "the tool failed on this file", Broken: true})
	case name == "error" && r.recognised && attributes["severity"] != "ignore":
		line, _ := strconv.Atoi(attributes["line"])
		column, _ := strconv.Atoi(attributes["column"])
		d := Diagnostic{Rule: attributes["source"], Path: file, Start: at(line, column), Message: attributes["message"], Severity: Severity(attributes["severity"])}
		for prefix, tool := range rulePrefixes {
			if rule, ok := strings.CutPrefix(d.Rule, prefix); ok {
				d.Rule, d.Tool = rule, tool
			}
		}
		r.add(d)
	}
	return file
}

// declaredCharset leaves UTF-16 alone: it has been converted already, or was declared in error.
func declaredCharset(name string, in io.Reader) (io.Reader, error) {
	switch strings.ToLower(name) {
	case "iso-8859-1", "latin1", "windows-1252", "cp1252":
		return charmap.Windows1252.NewDecoder().Reader(in), nil
	}
	return in, nil
}

func describeXML(err error) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF), isSyntax && strings.Contains(syntax.Msg, "unexpected EOF"):
		return errCutOff
	case isSyntax:
		return fmt.Errorf("its XML is damaged: %w", err)
	}
	return err
}
