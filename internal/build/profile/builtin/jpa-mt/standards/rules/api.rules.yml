controllers:
  CTL-001: "C: A controller calls services, never a repository."
  CTL-002: "M: A controller only validates, delegates and maps."
messages:
  DTO-001: "C: An entity is never a request or a response."
  DTO-002: "M: A request is a record, validated to the limits of the table."
  DTO-003: "M: A response shows the public id, never the internal id or the tenant."
  MAP-001: "M: One mapper for each entity does all of its conversions."
resources:
  API-001: "m: A path is a plural noun, and a resource in it is named by its public id."
  API-002: "M: Creation answers 201, invalid input 400, and an unknown resource 404."
  API-003: "M: A list is paged."
