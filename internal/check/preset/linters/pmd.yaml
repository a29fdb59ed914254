install: install PMD 7, as https://pmd.github.io describes
detect:
  - {files: [pom.xml], containing: maven-pmd-plugin}
  - files: [pmd-ruleset.xml, config/pmd/ruleset.xml]
runs: [pmd check, maven-pmd-plugin]
optional: true
config: [pmd*.xml, "*ruleset*.xml"]
includes: '<(?:ruleset|excludeFromFailureFile)>\s*(?:\$\{[\w.]+\}/)?([^<\s]+)'
sources: {extensions: [.java]}
command: [pmd, check, --format=xml, "--report-file={report}", --no-cache, --no-progress]
defaults:
  - {args: [--rulesets=pmd-ruleset.xml], if: pmd-ruleset.xml, unless: ^(-R|--rulesets)}
  - {args: [--rulesets=config/pmd/ruleset.xml], if: config/pmd/ruleset.xml, unless: ^(-R|--rulesets)}
targets: ["{sources}"]
found: [4, 5]
format: pmd
each_file: true
seen: sources
directives: ['NOPMD', '@SuppressWarnings']
rules: {form: '^[A-Z]\w+$'}
variants:
  - when: [{files: [pom.xml], containing: maven-pmd-plugin}]
    install: run `mvn pmd:check` once, so that Maven fetches the plugin
    programs: [./mvnw]
    # It goes on past a module with findings, and never downloads.
    command: [mvn, --batch-mode, --offline, --fail-never, -Dcheckstyle.skip, compile]
    defaults: [{args: ["org.apache.maven.plugins:maven-pmd-plugin:check"], if: pom.xml, unless: ":check"}]
    targets: []
    reports: "**/target/pmd.xml"
    any_exit: false
    found: []
    too_old: '(?i)Plugin \S+ or one of its dependencies could not be resolved|Error resolving version for plugin|No plugin found'
    failed: '\[ERROR\] Failed to execute goal'
    harmless: '.*(has found \d+ violation|You have \d+ PMD violation|Found \d+ PMD processing error|skin).*'
