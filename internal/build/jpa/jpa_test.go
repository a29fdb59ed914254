package jpa

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/build/jpa/ddl"
)

type project map[string]string

func (p project) Paths() []string                  { return slices.Sorted(maps.Keys(p)) }
func (p project) Read(path string) ([]byte, error) { return []byte(p[path]), nil }

const schemaScript = `
create table global.categories (id bigint primary key, code text);
create table app.tenants (id bigint primary key);
create table app.clients (id bigint primary key, tenant_id bigint references app.tenants);
create table app.line_items (
    id bigint primary key, version integer,
    tenant_id bigint not null references app.tenants,
    client_id bigint references app.clients,
    label varchar(30), state text, price numeric(12,2), currency char(3), extras jsonb, due_at timestamptz,
    search tsvector
);`

func subject(t *testing.T, script, entity, table string) (*Subject, error) {
	t.Helper()
	var schema ddl.Schema
	if err := schema.Read(script); err != nil {
		t.Fatal(err)
	}
	return NewSubject(&schema, entity, table, "")
}

func TestSubject(t *testing.T) {
	const byClient = "create table clients (id int); create table bills (id int, client_id int);"
	const byPolicy = "create table orgs (id int); create table bills (org int references orgs); create policy p on bills using (org = me());"
	for _, c := range []struct{ script, entity, table, want string }{
		{schemaScript, "LineItem", "", "LineItem app.line_items tenant-scoped"},
		{schemaScript, "", "Categories", "Category global.categories global"},
		{schemaScript, "Tenant", "", "Tenant app.tenants tenant"},
		{schemaScript, "Buyer", `"app"."clients"`, "Buyer app.clients tenant-scoped"},
		{byClient, "Client", "", "Client public.clients tenant"},
		{byClient, "Bill", "", "Bill public.bills tenant-scoped"},
		{byPolicy, "Org", "", "Org public.orgs tenant"},
		{byPolicy, "Bill", "", "Bill public.bills tenant-scoped"},
		{schemaScript, "Invoice", "", "no table that is named after Invoice"},
		{schemaScript, "Tenant", "app.tenant", `did you mean "app.tenants"`},
		{byClient + "create table old.bills (id int)", "Bill", "", "could mean old.bills or public.bills"},
	} {
		s, err := subject(t, c.script, c.entity, c.table)
		if err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: %v", c.entity, c.table, err)
		}
		if err == nil && s.Entity+" "+s.Table.Name.String()+" "+string(s.Tenancy) != c.want {
			t.Errorf("got %s %s %s, want %s", s.Entity, s.Table.Name, s.Tenancy, c.want)
		}
	}
}

func TestFindSchema(t *testing.T) {
	const table = "CREATE TABLE a (x int);"
	for want, files := range map[string]project{
		"db/all.sql":         {"db/all.sql": table, "db/rows.sql": "INSERT INTO a VALUES (1);", "src/test/s.sql": table},
		"db/migration":       {"db/migration/V1__a.sql": table, "db/migration/V2__b.sql": "alter table a add y int;"},
		"several schemas":    {"a.sql": table, "b.sql": table},
		"has no .sql file t": {"README.md": table},
	} {
		got, err := FindSchema(files)
		if got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	got := Scripts([]string{"V10__c.sql", "V1.1__b.sql", "U1__a.sql", "V1__a.sql", "V2__x.down.sql", "V2__d.sql"})
	if want := []string{"V1__a.sql", "V1.1__b.sql", "V2__d.sql", "V10__c.sql"}; !slices.Equal(got, want) {
		t.Errorf("scripts run as %v", got)
	}
}

var correct = project{
	"Base.java":  `@MappedSuperclass abstract class Base { @Id Long id; @Version int version; }`,
	"Money.java": `@Embeddable record Money(BigDecimal amount, Currency currency) {}`,
	"LineItem.java": `@Entity @Table(name = LineItem.TABLE, schema = "app")
class LineItem extends Base {
    static final String TABLE = "line_items";
    // @ManyToOne Ghost ghost;
    @Column(name = "tenant_id", insertable = false, updatable = false) Long tenantId;
    @ManyToOne(fetch = FetchType.LAZY) Tenant tenant;
    @ManyToOne(fetch = LAZY) @JoinColumn(name = "client_id") Client buyer;
    @Column(name = "\"label\"", length = 30) String title;
    @Enumerated(EnumType.STRING) State state;
    @AttributeOverride(name = "amount", column = @Column(name = "price")) Money price;
    @JdbcTypeCode(SqlTypes.JSON) Map<String, Object> extras;
    OffsetDateTime dueAt;
    @OneToMany(mappedBy = "item") List<Note> notes;
    @Transient int cached;
    void setTenantId(Long tenantId) {}
    enum State { OPEN }
}`,
	"LineItemRepository.java": `interface LineItemRepository extends JpaRepository<LineItem, Long> {
    /** No findByTenantId(Long tenantId) here. */
    List<LineItem> findByClientId(Long clientId);
}`,
	"LineItemService.java": `class LineItemService { LineItemService(TenantContext tenant) {} public void close(UUID id) { Long tenantId = 1L; } }`,
	"LineItemRequest.java": `record LineItemRequest(String title) {}`,
	"TenantService.java":   `class TenantService { public void provision(Long tenantId) {} }`,
}

func TestCheck(t *testing.T) {
	s, err := subject(t, schemaScript, "LineItem", "")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, new, want string }{
		{"", "", ""},
		{"extends Base", "extends LibraryBase", ""},
		{"OffsetDateTime dueAt;", `Instant due; @Column(name = "due_at") Instant getDue() {}`, ""},
		{"dueAt", "dueOn", `column due_on, which app.line_items does not have: did you mean "due_at"?`},
		{"OffsetDateTime dueAt;", "", "no field maps the column due_at"},
		{"OffsetDateTime", "java.time.LocalDateTime", "it is LocalDateTime, and should be OffsetDateTime"},
		{"BigDecimal", "double", "should be BigDecimal"},
		{"length = 30", "length = 300", "length is 300"},
		{"(EnumType.STRING)", "", "should be String"},
		{"@JdbcTypeCode(SqlTypes.JSON)", "", "SqlTypes.JSON"},
		{", insertable = false", "", "both write the column tenant_id"},
		{`, schema = "app"`, "", `@Table(schema = "app", name = "line_items")`},
		{"@Entity", "", "lacks @Entity"},
		{"class LineItem extends", "class Item extends", "declares no class LineItem"},
		{"@MappedSuperclass", "", "no field maps the column id"},
		{"(fetch = LAZY)", "", "buyer is eager"},
		{`mappedBy = "item"`, "fetch = FetchType.EAGER", "notes is eager"},
		{"findByClientId(Long clientId)", "findByTenant_IdAndTitle(Long a, String b)", "filters by tenant_id"},
		{"List<LineItem> findBy", `@Query("from LineItem i where i.tenant.id = ?1") List<LineItem> findBy`, "filters by tenant_id"},
		{"Long clientId", `@Param("tenant_id") Long owner`, "takes the tenant as owner"},
		{"UUID id", "UUID id, Tenant owner", "close takes the tenant"},
		{"UUID id", `@RequestHeader("X-Tenant-Id") Long who`, "close takes the tenant"},
		{"(String title)", "(String title, Long tenantId)", "LineItemRequest takes the tenant"},
	} {
		files := project{}
		for path, source := range correct {
			files[path] = strings.Replace(source, c.old, c.new, 1)
		}
		findings, err := s.Check(CheckNames(), files, files.Paths())
		var got string
		for _, f := range findings {
			got += f.Message + "\n"
		}
		if err != nil || !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q to %q: got %q, %v; want %q", c.old, c.new, got, err, c.want)
		}
	}
}

func TestCodeThatWasThereIsNotJudged(t *testing.T) {
	s, _ := subject(t, schemaScript, "LineItem", "")
	files := project{"LineItem.java": "class LineItem { @ManyToOne Client client; }", "LineItemService.java": correct["LineItemService.java"]}
	if findings, _ := s.Check(CheckNames(), files, []string{"LineItemService.java"}); findings != nil {
		t.Errorf("got %v", findings)
	}
}
