aliases: [cargo-clippy]
install: run `rustup component add clippy`
detect: [{files: [Cargo.toml]}]
config: [clippy.toml, .clippy.toml]
runs: [cargo clippy]
drops: ^--allow-
sources: {extensions: [.rs]}
command: [cargo, clippy, --message-format=json, --keep-going]
spare: [--keep-going]
env: ["CARGO_TARGET_DIR={cache}", "CLIPPY_DISABLE_DOCS_LINKS=1"]
defaults:
  - {args: [--workspace], unless: '^(-p|--package|--workspace|--all$)'}
  # Not --all-targets: benchmarks often need a nightly compiler.
  - {args: [--bins, --tests, --examples], unless: '^--(lib|bins?|tests?|examples?|bench(es)?|all-targets)\b'}
  - {args: [--lib], if: "**/src/lib.rs", unless: '^(-p|--(package|lib|bins?|tests?|examples?|bench(es)?|all-targets)\b)'}
# A denied lint would keep whatever depends on its crate from being read.
passed: [--cap-lints=warn]
too_old: no such command.*clippy|'cargo-clippy' is not installed
found: [101]
format: cargo
explain: [cargo, clippy, --explain, "{rule}"]
formatters: [rustfmt]
rules: {form: '^(clippy::)?[a-z][a-z\d_]*$'}
enable:
  catalog: [clippy-driver, -W, help]
  each: '(?m)^ +(?P<id>[a-z][\w:-]+)  (?:(?:allow|warn|deny|forbid) |(?P<members>[\w:-]+(?:, [\w:-]+)+)$)'
  underscores: true
  flags: [-W, "{rule}"]
  passed: true
  roots: [lib.rs, main.rs]
  silences: '(?m)^#!\[allow\(([^\]]*)\)\]'
  settings:
    - files: [Cargo.toml]
      format: cargo
      levels: [{rule: '^clippy::(.+)$', key: [lints, clippy, $1]}, {rule: '^(\w+)$', key: [lints, rust, $1]}]
      level: deny
      groups: ^(all|pedantic|nursery|restriction|cargo|style|complexity|perf|correctness|suspicious|unused|nonstandard.style|future.incompatible|let.underscore|rust.\d+.\w+)$
# Not #[expect], nor reason = "": both need Rust 1.81.
marks:
  - {place: statement, text: &allow "#[allow({rules})] // {note}", separator: ", "}
  - {place: function, text: *allow, separator: ", "}
