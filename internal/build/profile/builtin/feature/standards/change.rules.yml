correctness:
  CHG-001: "C: The change does all that the task asks. No stub, placeholder or hard-coded answer stands in for behaviour."
  CHG-002: "C: Behaviour that the task does not mention stays as it is."
  CHG-003: "C: Input from outside is validated before it reaches a query, a command, a path or a page. No secret is written into code or logs."
  CHG-004: "M: Errors are handled or passed on, never dropped."
tests:
  TST-001: "M: Where the project has tests, new behaviour gets tests that fail without it."
  TST-002: "C: No existing test is removed, skipped or weakened to make the change pass. Tests of what the task removes go with it."
fit:
  FIT-001: "M: The change reuses the project's helpers and dependencies before it adds any."
  FIT-002: "m: Names, layout and comments follow the surrounding code."
