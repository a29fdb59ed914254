sources: {extensions: [.py, .pyi]}
detect:
  - {files: [ruff.toml, .ruff.toml], containing: '(?m)^\[format\]'}
  - {files: [pyproject.toml], containing: '(?m)^\[tool\.ruff\.format\]'}
  - {files: [.pre-commit-config.yaml, Makefile], containing: 'ruff[- ]format'}
unless:
  - {files: [pyproject.toml], containing: '(?m)^\[tool\.black\]'}
  - {files: [.pre-commit-config.yaml], containing: 'id:\s*black\b'}
guess: true
command: [ruff, format, --no-cache, --force-exclude, --quiet]
