sources: {extensions: [.rs]}
detect: [{files: [rustfmt.toml, .rustfmt.toml]}]
config: [rustfmt.toml, .rustfmt.toml]
guess: true
# Cargo knows each crate's edition, which rustfmt alone does not.
command: [cargo, fmt, --all, --]
