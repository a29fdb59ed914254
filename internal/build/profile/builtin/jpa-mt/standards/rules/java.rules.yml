language:
  JV-001: "M: Dependencies arrive through the constructor, into final fields."
  JV-002: "m: Imports name each class; no wildcards."
  JV-003: "M: Output goes to a logger, never to System.out or printStackTrace."
  JV-004: "M: A caught exception is handled or thrown on."
  JV-005: "M: Nothing is left unfinished: no TODO, stub or commented-out code."
packages:
  PKG-001: "M: An entity and its repository share the package BASE.domain.CONTEXT."
  PKG-002: "M: The API depends on services and services on the domain, never the other way."
names:
  NAM-001: "M: An entity has a singular name, without a suffix such as Entity or Model."
  NAM-002: "m: A field has its column's name in camel case; an association drops the _id."
