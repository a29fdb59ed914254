- id: pawl-check
  name: pawl check
  description: Fail on findings in the staged files that are neither exempt nor in the baseline.
  entry: pawl check
  language: golang
  types: [text]
  require_serial: true
- id: pawl-prove
  name: pawl prove
  description: Fail unless the change is proved. This runs the tests too.
  entry: pawl prove
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: pawl-check-release
  name: pawl check
  description: As pawl-check, from a release's archive, with no Go and no build.
  entry: action/pre-commit.sh check
  language: script
  types: [text]
  require_serial: true
- id: pawl-prove-release
  name: pawl prove
  description: As pawl-prove, from a release's archive, with no Go and no build.
  entry: action/pre-commit.sh prove
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
