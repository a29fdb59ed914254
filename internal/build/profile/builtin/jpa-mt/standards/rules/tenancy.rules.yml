isolation:
  MT-001: "C: No repository, service or controller method takes a tenant, and no query filters by one. The tenant's own table is the exception."
  MT-002: "C: A row's tenant never comes from a request and never changes."
  MT-003: "C: A global table is never filtered by tenant, and tenants cannot write it."
  MT-004: "M: A business key is unique within a tenant, not across them."
administration:
  MT-005: "C: The connection pool that bypasses row-level security (@AdminTransactional) is for provisioning alone."
  MT-006: "C: No method uses both the tenant's pool and the administrator's."
