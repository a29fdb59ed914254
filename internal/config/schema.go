package config

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema returns the JSON Schema of pawl.yaml, for editors.
func Schema() (*jsonschema.Schema, error) {
	text := &jsonschema.Schema{Type: "string"}
	schema, err := jsonschema.For[Project](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[List]():     {Types: []string{"string", "array"}, Items: text},
		reflect.TypeFor[Duration](): {Types: []string{"string", "number"}, Pattern: `^([0-9.]+(ns|us|ms|s|m|h)?)+$`, Minimum: new(0.0)},
	}})
	if err != nil {
		return nil, err
	}
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", FileName
	return schema, nil
}
