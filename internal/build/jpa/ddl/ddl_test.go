package ddl

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const wantTables = `CREATE TABLE app.invoices (
    id bigint NOT NULL /* numbered by the database */,
    tenant_id bigint NOT NULL,
    Number varchar(30) NOT NULL DEFAULT 'new',
    total numeric(12,2),
    copies integer NOT NULL,
    twice integer /* computed, read-only */,
    mood mood /* enum: calm, it's; fine */,
    tags text[],
    issued_at timestamptz NOT NULL DEFAULT now(),
    CHECK (copies > 0),
    FOREIGN KEY (tenant_id) REFERENCES app.tenants,
    PRIMARY KEY (id),
    UNIQUE (tenant_id, Number)
);
ALTER TABLE app.invoices ENABLE ROW LEVEL SECURITY;
CREATE TABLE app.tenants (
    id bigint NOT NULL /* numbered by the database */,
    name text,
    PRIMARY KEY (id)
);
`

// dumped.sql and dumped-quoted.sql are what pg_dump 15 writes of clean.sql, the second with --quote-all-identifiers.
var scripts = []string{"clean.sql", "migrated.sql", "dumped.sql", "dumped-quoted.sql"}

func readScript(t testing.TB, name string) string {
	script, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(script)
}

func TestEveryWayOfWritingASchemaGivesTheSameTables(t *testing.T) {
	for _, name := range scripts {
		var schema Schema
		if err := schema.Read(readScript(t, name)); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var tables []string
		for _, table := range schema.Tables {
			tables = append(tables, table.String())
		}
		slices.Sort(tables)
		if got := strings.Join(tables, ""); got != wantTables {
			t.Fatalf("%s gave:\n%s", name, got)
		}
		if got := schema.find(Name{"app", "invoices"}).PolicyColumns; !slices.Equal(got, []string{"tenant_id"}) {
			t.Errorf("%s: the policy is on %v", name, got)
		}
	}
}

func TestColumnsAreCopiedFromOtherTables(t *testing.T) {
	var schema Schema
	err := schema.Read("create table a (x int); create table b (y int) inherits (a); create table c (like b including all, z int)")
	if got := schema.Tables[2].String(); err != nil || !strings.Contains(got, "x integer,\n    y integer,\n    z integer") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestBrokenScriptsNameTheLine(t *testing.T) {
	for script, want := range map[string]string{
		"\ncreate table a (x int;":     "line 2: the column list of public.a is never closed",
		"\n\ncomment on table a is 'x": "line 3: a quote or comment is never closed",
		"create table a (x)":           "line 1: the column x of public.a has no type",
	} {
		if err := new(Schema).Read(script); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", script, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range scripts {
		f.Add(readScript(f, name))
	}
	f.Fuzz(func(t *testing.T, script string) {
		var schema Schema
		_ = schema.Read(script)
		for _, table := range schema.Tables {
			if !strings.Contains(table.String(), table.Name.Table) {
				t.Errorf("%s is not described", table.Name)
			}
		}
	})
}
