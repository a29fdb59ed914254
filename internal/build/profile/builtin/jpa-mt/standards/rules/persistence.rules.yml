mapping:
  JPA-001: "C: @Table gives both the schema and the name."
  JPA-002: "C: Each column is mapped under its own name, with the nullability, length, precision and scale of the table."
  JPA-003: "M: The id is a Long, the public id a UUID, and an exact number a BigDecimal."
  JPA-004: "M: A point in time is an OffsetDateTime, never a LocalDateTime, Date or Timestamp."
  JPA-005: "M: An enum is stored by name, and jsonb through @JdbcTypeCode(SqlTypes.JSON)."
associations:
  JPA-006: "C: Every association is fetched lazily."
  JPA-007: "M: A plain foreign key field beside an association is read-only."
  JPA-008: "M: Changes cascade only from a parent to the children that it owns."
entities:
  DOM-001: "M: An entity extends the base class when its table has the six common columns, and does not declare them again."
  DOM-002: "m: An entity has a protected constructor for JPA, and a public one that takes what a new row needs."
repositories:
  DOM-003: "M: A query that can return many rows takes a Pageable."
  DOM-004: "M: A query whose caller reads an association fetches it in the same statement."
  DOM-005: "M: A repository declares no transaction."
