package parse

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// opensDocument tells JSON from a log line such as "[INFO] ..." or "[1/3] ...".
var opensDocument = regexp.MustCompile(`\A(\{\s*("|\}|\z)|\[\s*(\{|\[|\]|\z))`)

// A document is one top-level JSON value of a report.
type document struct {
	*json.Decoder
	isArray bool
}

// eachDocument visits the JSON values that start a line or follow another, and passes over other text.
func eachDocument(in *bufio.Reader, visit func(document) error) error {
	for {
		head, err := nextText(in)
		if err != nil || len(head) == 0 {
			return err
		}
		if !opensDocument.Match(head) {
			if _, err := readLine(in); err != nil {
				return ignoreEOF(err)
			}
			continue
		}
		value := &valueReader{in: in}
		if err := visit(document{Decoder: json.NewDecoder(value), isArray: head[0] == '['}); err != nil {
			return describeJSON(err)
		}
		if _, err := io.Copy(io.Discard, value); err != nil {
			return err
		}
	}
}

// nextText skips white space and stray byte order marks, and shows the start of what follows.
func nextText(in *bufio.Reader) ([]byte, error) {
	for {
		r, _, err := in.ReadRune()
		if err != nil {
			return nil, ignoreEOF(err)
		}
		if r != ' ' && r != '\t' && r != '\r' && r != '\n' && r != '\ufeff' {
			_ = in.UnreadRune() // cannot fail right after ReadRune
			head, err := in.Peek(128)
			return head, ignoreEOF(err)
		}
	}
}

// readLine returns the next line, less whatever of it does not fit the reader's buffer.
func readLine(in *bufio.Reader) (string, error) {
	start, more, err := in.ReadLine()
	line := string(start)
	for more && err == nil {
		_, more, err = in.ReadLine()
	}
	if line != "" {
		err = ignoreEOF(err)
	}
	return line, err
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func describeJSON(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("its field %q holds a %s that does not belong there", wrong.Field, wrong.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("its JSON is damaged: %w", err)
	}
	return err
}

// valueReader reads exactly one object or array, so that a decoder cannot swallow what follows it.
type valueReader struct {
	in                      *bufio.Reader
	depth                   int
	inString, escaped, done bool
	err                     error
}

func (v *valueReader) Read(p []byte) (n int, err error) {
	for n < len(p) && !v.done && v.err == nil {
		if p[n], v.err = v.in.ReadByte(); v.err == nil {
			v.step(p[n])
			n++
		}
	}
	switch {
	case n > 0 || len(p) == 0:
		return n, nil
	case v.done:
		return 0, io.EOF
	case errors.Is(v.err, io.EOF):
		return 0, errCutOff
	}
	return 0, v.err
}

func (v *valueReader) step(b byte) {
	switch {
	case v.escaped:
		v.escaped = false
	case v.inString:
		v.escaped, v.inString = b == '\\', b != '"'
	case b == '"':
		v.inString = true
	case b == '{' || b == '[':
		if v.depth++; v.depth > MaxDepth {
			v.err = errTooDeep
		}
	case b == '}' || b == ']':
		v.depth--
		v.done = v.depth == 0
	}
}

// targets holds, for each key of interest, a function that consumes its value or a pointer to decode it into.
type targets map[string]any

// fields reads the object that comes next.
func (d document) fields(into targets) error {
	_, err := d.within('{', func() error {
		key, err := d.Token()
		if err != nil {
			return err
		}
		name, _ := key.(string)
		switch target := into[name].(type) {
		case func() error:
			return target()
		case nil:
			return d.Decode(new(json.RawMessage))
		default:
			return d.Decode(target)
		}
	})
	return err
}

// list calls next for each item of the array that comes next, and reports false for null.
func (d document) list(next func() error) (bool, error) { return d.within('[', next) }

func (d document) within(open json.Delim, next func() error) (bool, error) {
	token, err := d.Token()
	if err != nil || token == nil {
		return false, err
	}
	if token != open {
		return false, fmt.Errorf("it has %.40q where %v should be", fmt.Sprint(token), open)
	}
	for d.More() {
		if err := next(); err != nil {
			return false, err
		}
	}
	_, err = d.Token()
	return true, err
}

func decodeEach[T any](d document, visit func(T)) func() error {
	return func() error {
		var item T
		err := d.Decode(&item)
		if err == nil {
			visit(item)
		}
		return err
	}
}

// items returns a function that decodes an array one item at a time, as the mark of r's format.
func items[T any](r *Report, d document, visit func(T)) func() error {
	return func() error {
		r.recognised = true
		_, err := d.list(decodeEach(d, visit))
		return err
	}
}

// records reads an array of records, or one record of a format that has one a line.
// visit reports whether the record is of its format: a lone one that is not is a log line.
func records[T any](r *Report, d document, visit func(T) bool) error {
	if !d.isArray {
		return decodeEach(d, func(record T) { visit(record) })()
	}
	foreign := false
	err := items(r, d, func(record T) { foreign = !visit(record) || foreign })()
	if err == nil && foreign {
		return fmt.Errorf("it has entries that are not %s's", r.Format)
	}
	return err
}

// object reads a document that should be an object. An array is not this format's, and is passed over.
func (d document) object(into targets) error {
	if d.isArray {
		return nil
	}
	return d.fields(into)
}
