package config

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

// Limits on a YAML file, far above real use.
const (
	maxYAMLBytes  = 1 << 20
	maxYAMLDepth  = 64
	maxYAMLValues = 200_000
)

// DecodeYAML reads a YAML file, however it was saved, into a struct with json tags.
// An unknown key or a value of the wrong shape is a usage error with its line.
func DecodeYAML(name string, data []byte, into any) error { return decode(name, data, into, nil) }

func decode(name string, data []byte, into any, userOnly []string) error {
	if len(data) > maxYAMLBytes {
		return failure.Usage("%s is larger than %d bytes", name, maxYAMLBytes).Try("check that it is the right file")
	}
	content := text.Decode(data)
	if nestsTooDeep(content) {
		return failure.Usage("%s nests deeper than %d levels", name, maxYAMLDepth).Try("check that it is the right file")
	}
	file, err := parser.ParseBytes([]byte(content), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return failure.Usage("%s:%d: %s", name, syntax.GetToken().Position.Line, syntax.GetMessage()).Try("mend the YAML there")
	}
	if err != nil {
		return failure.Usage("%s: %w", name, err)
	}
	d := decoder{file: name, userOnly: userOnly, anchors: map[string]ast.Node{}}
	documents := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool {
		return doc.Body == nil || doc.Body.Type() == ast.DirectiveType
	})
	switch len(documents) {
	case 0:
		return nil
	case 1:
		return d.value(documents[0].Body, reflect.ValueOf(into).Elem(), "the file", 0)
	}
	return d.fail(documents[1].Body, "a second YAML document").Try("remove the --- above it")
}

// nestsTooDeep guards the recursive parser against runs of opening brackets or dashes.
func nestsTooDeep(content string) bool {
	brackets := 0
	for _, r := range content {
		switch r {
		case '[', '{':
			brackets++
		case ']', '}':
			brackets = max(brackets-1, 0)
		}
		if brackets > 4*maxYAMLDepth {
			return true
		}
	}
	return strings.Contains(content, strings.Repeat("- ", 4*maxYAMLDepth))
}

// decoder walks the syntax tree itself, as the library's errors can neither suggest a key nor
// tell an entry its line.
type decoder struct {
	file     string
	userOnly []string
	anchors  map[string]ast.Node
	values   int
}

func (d *decoder) position(node ast.Node) Position {
	return Position{File: d.file, Line: node.GetToken().Position.Line}
}

func (d *decoder) fail(node ast.Node, format string, args ...any) *failure.Error {
	return failure.Usage("%s: %s", d.position(node), fmt.Sprintf(format, args...))
}

func (d *decoder) value(node ast.Node, into reflect.Value, key string, depth int) error {
	if d.values++; d.values > maxYAMLValues || depth > maxYAMLDepth {
		return d.fail(node, "too many or too deeply nested values").Try("check the file's aliases")
	}
	switch n := node.(type) {
	case *ast.NullNode:
		return nil
	case *ast.TagNode:
		return d.value(n.Value, into, key, depth+1)
	case *ast.AnchorNode:
		d.anchors[n.Name.String()] = n.Value
		return d.value(n.Value, into, key, depth+1)
	case *ast.AliasNode:
		if target, ok := d.anchors[n.Value.String()]; ok {
			return d.value(target, into, key, depth+1)
		}
		return d.fail(node, "unknown alias %q", n.String()).Try("put a value that starts with * in quotes")
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.value(node, into.Elem(), key, depth)
	case reflect.Struct, reflect.Map:
		return d.mapping(node, into, key, depth)
	case reflect.Slice:
		return d.sequence(node, into, key, depth)
	case reflect.Interface:
		return d.anything(node, into, key, depth)
	default:
		return d.scalar(node, into, key)
	}
}

func (d *decoder) mapping(node ast.Node, into reflect.Value, key string, depth int) error {
	entries, ok := node.(ast.MapNode)
	if !ok {
		return d.fail(node, "%s must hold keys and values", key).Try("write them as key: value")
	}
	if into.Kind() == reflect.Map && into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	if into.Kind() == reflect.Struct {
		if source := into.FieldByName("Source"); source.IsValid() && source.Type() == reflect.TypeFor[Position]() {
			source.Set(reflect.ValueOf(d.position(node)))
		}
	}
	for entry := entries.MapRange(); entry.Next(); {
		if err := d.entry(entry.Key(), entry.Value(), into, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) entry(keyNode ast.MapKeyNode, node ast.Node, into reflect.Value, depth int) error {
	key := keyNode.GetToken().Value
	if keyNode.IsMergeKey() {
		return d.value(node, into, key, depth)
	}
	if into.Kind() == reflect.Map {
		item := reflect.New(into.Type().Elem()).Elem()
		err := d.item(keyNode, node, item, depth)
		into.SetMapIndex(reflect.ValueOf(key).Convert(into.Type().Key()), item)
		return err
	}
	if index, ok := fieldsByKey(into.Type())[key]; ok {
		return d.value(node, into.FieldByIndex(index), key, depth)
	}
	if depth == 1 && slices.Contains(d.userOnly, key) {
		return d.fail(keyNode, "a project may not set %q", key).Try("move it to your own config, %s", UserFile())
	}
	return d.fail(keyNode, "unknown key %q", key).Try("%s", text.Suggest(key, keysOf(into.Type())))
}

// item reads the value under a key of the user's choosing.
func (d *decoder) item(keyNode ast.MapKeyNode, node ast.Node, into reflect.Value, depth int) error {
	key := keyNode.GetToken().Value
	price, isPrice := into.Addr().Interface().(*Price)
	if !isPrice {
		return d.value(node, into, key, depth)
	}
	price.blank()
	if err := d.value(node, into, key, depth); err != nil {
		return err
	}
	if err := price.check(); err != nil {
		return d.fail(keyNode, "%s: %v", key, err)
	}
	return nil
}

func (d *decoder) sequence(node ast.Node, into reflect.Value, key string, depth int) error {
	items := []ast.Node{node}
	if list, ok := node.(*ast.SequenceNode); ok {
		items = list.Values
	} else if into.Type() != reflect.TypeFor[List]() {
		return d.fail(node, "%s must be a list", key).Try(`start each entry with "- ", or write [a, b]`)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.value(item, into.Index(i), "an entry of "+key, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) anything(node ast.Node, into reflect.Value, key string, depth int) error {
	var shape reflect.Type
	switch node.(type) {
	case ast.MapNode:
		shape = reflect.TypeFor[map[string]any]()
	case *ast.SequenceNode:
		shape = reflect.TypeFor[[]any]()
	default:
		return d.scalar(node, into, key)
	}
	value := reflect.New(shape).Elem()
	err := d.value(node, value, key, depth)
	into.Set(value)
	return err
}

func (d *decoder) scalar(node ast.Node, into reflect.Value, key string) error {
	if _, ok := node.(ast.ScalarNode); !ok {
		return d.fail(node, "%s must be a single value", key).Try("put text that starts with [ or { in quotes")
	}
	written := node.GetToken().Value
	if block, ok := node.(*ast.LiteralNode); ok {
		written = block.Value.Value
	}
	if custom, ok := into.Addr().Interface().(encoding.TextUnmarshaler); ok {
		if err := custom.UnmarshalText([]byte(written)); err != nil {
			return d.fail(node, "%s: %v", key, err)
		}
		return nil
	}
	if into.Kind() == reflect.String {
		into.SetString(written)
		return nil
	}
	if err := yaml.NodeToValue(node, into.Addr().Interface()); err != nil {
		if into.Kind() == reflect.Bool {
			return d.fail(node, "%s must be true or false, not %q", key, written)
		}
		return d.fail(node, "%s must be a number, not %q", key, written)
	}
	return nil
}

func fieldsByKey(t reflect.Type) map[string][]int {
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			fields[key] = field.Index
		}
	}
	return fields
}

func keysOf(t reflect.Type) []string { return slices.Sorted(maps.Keys(fieldsByKey(t))) }
