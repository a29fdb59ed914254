sources: {extensions: [.py, .pyi]}
detect:
  - files: [.isort.cfg]
  - {files: [pyproject.toml, setup.cfg, tox.ini], containing: '(?m)^\[(tool[.:])?isort\]'}
  - {files: [.pre-commit-config.yaml], containing: 'id:\s*isort\b'}
# A project that has moved to ruff's sorting often leaves its old section behind.
unless: [{files: [ruff.toml, .ruff.toml, pyproject.toml], containing: '"(I|I001|ALL)"|lint\.isort'}]
config: [.isort.cfg]
command: [isort, --quiet, --filter-files]
