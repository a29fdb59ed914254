sources: {extensions: [.py, .pyi]}
detect:
  - {files: [pyproject.toml], containing: '(?m)^\[tool\.black\]'}
  - {files: [.pre-commit-config.yaml], containing: 'id:\s*black\b'}
command: [black, --quiet, --no-cache]
