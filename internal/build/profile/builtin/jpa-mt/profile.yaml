description: A table's entity, repository, service and REST API, in a multi-tenant Spring application.
stack: Java 17 or later, Spring Data JPA, Hibernate, PostgreSQL with row-level security
title: "Add {{.entity}} in the {{.scope}} scope"

# The analysis infers what is left out, and gives the templates {{.tenancy}} and {{.ddl}}.
analysis: jpa
checks: [entity-matches-table, no-tenant-parameter, lazy-associations]

inputs:
  - name: entity
    help: the class's name, such as Order
    required: true
    pattern: '^\p{Lu}[\pL\pN_]*$'
  - name: table
    help: the table as SCHEMA.NAME; by default the one named after the entity
  - name: schema_file
    help: a PostgreSQL script or a folder of migrations; by default the project's only one
    type: path
  - name: scope
    help: how much to build
    default: domain
  - name: bounded_context
    help: the last part of the package's name, such as sales
    pattern: '^[\pL_][\pL\pN_.-]*$'
  - name: base_package
    help: the application's package, such as com.example.shop
    pattern: '^[\pL_][\pL\pN_.]*$'
  - name: source_root
    help: the folder of the main sources
  - name: tenant_column
    help: the column that holds a row's tenant; by default what the policies use
  - name: base_class
    help: the mapped superclass of entities
    default: BaseEntity
  - name: design
    help: a design note that every prompt quotes
    type: document
  - name: assume_answers
    help: let the planner settle its own open questions
    type: bool

scopes:
  domain:
    description: the entity and its repository
    layers: [domain]
    prefixes: [JV, PKG, NAM, MT, JPA, DOM]
    files:
      - &entity "{{.source_root}}/**/{{.entity}}.java"
      - &repository "{{.source_root}}/**/{{.entity}}Repository.java"
  service:
    description: a service over an entity that exists
    layers: [service]
    prefixes: [JV, PKG, NAM, MT, SVC]
    files:
      - &service "{{.source_root}}/**/{{.entity}}Service.java"
  api:
    description: a controller, request, response and mapper over a service that exists
    layers: [api]
    prefixes: [JV, PKG, NAM, MT, CTL, DTO, MAP, API]
    files:
      - &controller "{{.source_root}}/**/{{.entity}}Controller.java"
      - &request "{{.source_root}}/**/{{.entity}}Request.java"
      - &response "{{.source_root}}/**/{{.entity}}Response.java"
      - &mapper "{{.source_root}}/**/{{.entity}}Mapper.java"
  full:
    description: all seven files
    layers: [domain, service, api]
    files: [*entity, *repository, *service, *controller, *request, *response, *mapper]

context:
  - "**/{{.base_class}}.java"
  - "**/{{.entity}}{,Repository,Service,Controller}.java"

standards:
  - use: scoped-layer-fs
    path: standards/guides
  - use: yaml-rules
    path: standards/rules

rules:
  - id: JV-003
    files: "**/src/main/**/*.java"
    forbid: '(?m)^\s*(System\.(out|err)\.print|\w+\.printStackTrace\(\))'
    message: Log through a logger.
