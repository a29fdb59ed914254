package profile

import (
	"cmp"
	"path/filepath"

	"github.com/pawl/pawl/internal/build/jpa"
	"github.com/pawl/pawl/internal/build/jpa/ddl"
	"github.com/pawl/pawl/internal/failure"
	"github.com/pawl/pawl/internal/text"
)

// analyse reads the entity's table, fills the inputs that were left out, and adds what it learnt to values.
func (p *Profile) analyse(brief *Brief, request Request, values map[string]string) error {
	if values["entity"] == "" && values["table"] == "" {
		return p.missing(Input{Name: "entity", Help: "the class's name, such as Order"})
	}
	if values["schema_file"] == "" {
		var err error
		if values["schema_file"], err = jpa.FindSchema(request.Files); err != nil {
			return err
		}
	}
	schema, scripts, err := readSchema(request, values["schema_file"])
	if err != nil {
		return err
	}
	subject, err := jpa.NewSubject(schema, values["entity"], values["table"], values["tenant_column"])
	if err != nil {
		return err
	}
	layout := subject.Layout(request.Files)
	values["entity"], values["table"], values["tenant_column"] = subject.Entity, subject.Table.Name.String(), subject.TenantColumn
	values["tenancy"], values["ddl"] = string(subject.Tenancy), subject.Definitions()
	values["base_package"] = cmp.Or(values["base_package"], layout.BasePackage)
	values["bounded_context"] = cmp.Or(values["bounded_context"], layout.BoundedContext)
	values["source_root"] = cmp.Or(values["source_root"], layout.SourceRoot)
	brief.Subject = subject
	for _, script := range scripts {
		if filepath.IsLocal(script) {
			brief.Protect = append(brief.Protect, literalGlob(script))
		}
	}
	return nil
}

func readSchema(request Request, name string) (*ddl.Schema, []string, error) {
	files, err := request.open("schema_file", name)
	if err != nil {
		return nil, nil, err
	}
	scripts := files.Paths()
	if len(scripts) > 1 {
		scripts = jpa.Scripts(scripts)
	}
	var schema ddl.Schema
	for _, script := range scripts {
		if err := schema.Read(text.Decode(files[script])); err != nil {
			return nil, nil, failure.Usage("%s: %w", script, err).Try("mend the SQL there")
		}
	}
	if len(schema.Tables) == 0 {
		return nil, nil, failure.Usage("%s creates no table", name).Try("give --schema-file a PostgreSQL script, or a folder of migrations")
	}
	return &schema, scripts, nil
}
