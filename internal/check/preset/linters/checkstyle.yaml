install: install the package checkstyle
detect:
  - {files: [pom.xml], containing: maven-checkstyle-plugin}
  - files: [checkstyle.xml, config/checkstyle/checkstyle.xml]
runs: [checkstyle, maven-checkstyle-plugin]
optional: true
config: [checkstyle*.xml, "*suppressions.xml", "*_checks.xml"]
includes: '<(?:configLocation|suppressionsLocation|headerLocation)>\s*(?:\$\{[\w.]+\}/)?([^<\s]+)'
sources: {extensions: [.java]}
command: [checkstyle, -f, xml, -o, "{report}"]
defaults:
  - {args: [-c, checkstyle.xml], if: checkstyle.xml, unless: ^-c}
  - {args: [-c, config/checkstyle/checkstyle.xml], if: config/checkstyle/checkstyle.xml, unless: ^-c}
targets: ["{sources}"]
# Its exit code is the number of errors.
any_exit: true
format: checkstyle
short_rule: '^com\.puppycrawl\..*\.(\w+?)(?:Check)?$'
seen: sources
directives: ['(?i)checkstyle\s*[:.]\s*\w', 'SUPPRESS CHECKSTYLE', '@SuppressWarnings']
rules: {form: '^[\w.]+$'}
variants:
  - when: [{files: [pom.xml], containing: maven-checkstyle-plugin}]
    install: run `mvn checkstyle:check` once, so that Maven fetches the plugin
    programs: [./mvnw]
    # It goes on past a module with findings, and never downloads.
    command: [mvn, --batch-mode, --offline, --fail-never]
    defaults: [{args: ["org.apache.maven.plugins:maven-checkstyle-plugin:check"], if: pom.xml, unless: ":check"}]
    targets: []
    reports: "**/target/checkstyle-result.xml"
    any_exit: false
    found: []
    too_old: '(?i)Plugin \S+ or one of its dependencies could not be resolved|Error resolving version for plugin|No plugin found'
    failed: '\[ERROR\] Failed to execute goal'
    harmless: '.*(You have \d+ Checkstyle violation|There (is|are) \d+ (checkstyle )?errors?).*'
