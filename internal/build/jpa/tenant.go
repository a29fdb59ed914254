package jpa

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/build/jpa/java"
)

const whyNoTenant = "row-level security supplies the tenant, so no caller may pass a tenant parameter"

var (
	takesCalls = regexp.MustCompile(`Repository|Service|Controller|Resource|Dao`)
	takesInput = regexp.MustCompile(`(?:Request|Command)$`)
)

// checkTenantParameters looks at the ways in: repositories, services, controllers and requests.
// The entity itself holds its tenant, and a mapper may put it there.
func (in *inspection) checkTenantParameters() {
	if in.Tenancy == TenantItself {
		return
	}
	for _, declared := range in.changed {
		switch {
		case in.isAboutTenants(declared.Name):
		case takesInput.MatchString(declared.Name):
			for _, field := range declared.Fields {
				if in.carriesTenant(field) {
					in.report(declared.path, field.Line, "%s takes the tenant as %s: %s", declared.Name, field.Name, whyNoTenant)
				}
			}
		case takesCalls.MatchString(declared.Name+declared.Extends) || declared.Has("Repository", "Service", "Controller", "RestController"):
			for _, method := range declared.Methods {
				in.checkMethod(declared, method)
			}
		}
	}
}

func (in *inspection) checkMethod(owner *sourceType, method java.Method) {
	if method.Has("private") || method.Name == owner.Name {
		return
	}
	query, _ := method.Annotation("Query")
	filtersByTenant := in.derivedQuery().MatchString(method.Name) && owner.Kind == "interface" ||
		in.writtenQuery().MatchString(query.Arguments["value"])
	if i := slices.IndexFunc(method.Parameters, in.carriesTenant); i >= 0 {
		in.report(owner.path, method.Line, "%s takes the tenant as %s: %s", method.Name, method.Parameters[i].Name, whyNoTenant)
	} else if filtersByTenant && len(method.Parameters) > 0 {
		in.report(owner.path, method.Line, "%s filters by %s: %s", method.Name, in.TenantColumn, whyNoTenant)
	}
}

// tenantWord matches "tenant", and the schema's own word for one.
func (in *inspection) tenantWord() string {
	return "(?:Tenant|" + regexp.QuoteMeta(pascal(strings.TrimSuffix(in.TenantColumn, "_id"))) + ")"
}

// isAboutTenants spares the code that manages tenants themselves.
func (in *inspection) isAboutTenants(typeName string) bool {
	return !strings.Contains(typeName, in.Entity) && regexp.MustCompile(in.tenantWord()).MatchString(typeName)
}

func (in *inspection) derivedQuery() *regexp.Regexp {
	return regexp.MustCompile(`(?:By|And|Or)` + in.tenantWord() + `_?(?:Id|PublicId)?(?:$|And|Or|In$|Is|Equals)`)
}

func (in *inspection) writtenQuery() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b` + in.tenantWord() + `(?:[._]?id)?\s*(?:=|in)\s*\(?(?::\w|\?\d)`)
}

func (in *inspection) carriesTenant(variable java.Variable) bool {
	names := []string{variable.Name, variable.Type}
	if bound, ok := variable.Annotation("Param", "RequestParam", "RequestHeader", "PathVariable", "JsonProperty"); ok {
		names = append(names, bound.Arguments["value"], bound.Arguments["name"])
	}
	tenant := regexp.MustCompile(`(?i)^(?:x|current|the|target)?` + in.tenantWord() + `(?:(?:public)?ids?|uuid|key)?$`)
	return slices.ContainsFunc(names, func(name string) bool { return tenant.MatchString(squash(name)) })
}
