services:
  SVC-001: "C: Each public method runs in a transaction, read-only if it writes nothing. No other layer opens one."
  SVC-002: "M: Business rules live in the service or the entity."
  SVC-003: "M: A missing row is an empty Optional or an exception, never null."
  SVC-004: "M: A service knows nothing of HTTP."
