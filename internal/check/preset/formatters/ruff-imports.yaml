# Removes and sorts imports, as far as the project has selected those rules.
sources: {extensions: [.py, .pyi]}
detect: [{files: [ruff.toml, .ruff.toml, pyproject.toml]}]
command: [ruff, check, --fix-only, "--fixable=F401,I001", --no-unsafe-fixes, --no-cache, --force-exclude, --quiet]
