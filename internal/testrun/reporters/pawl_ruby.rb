# Tells pawl how each test of RSpec, Minitest or test-unit ended, and which lines ran.
# It appends one JSON object a line to a file in its own folder.
require "coverage"
require "json"

module Pawl
  SETTINGS = JSON.parse(File.read(File.join(__dir__, "settings.json")))
  EVENTS = File.open(File.join(__dir__, "#{Process.pid}.events"), "a").tap { |file| file.sync = true }
  START = Dir.pwd

  class << self
    def emit(**event)
      event[:output] &&= event[:output].dup.force_encoding("UTF-8").scrub
      EVENTS.puts(JSON.generate(event))
    end

    def name_of(file, *titles)
      [file && File.expand_path(file, START).delete_prefix("#{START}/"), *titles].compact.join(" > ")
    end

    def describe(error)
      ["#{error.class}: #{error.message}", *error.backtrace&.first(10)].join("\n")
    end

    def counts
      Coverage.peek_result.select { |file, _| file.start_with?(SETTINGS["root"]) }
              .transform_values { |counts| counts.is_a?(Hash) ? counts[:lines] || [] : counts }
    rescue RuntimeError # Nothing is being measured.
      {}
    end

    # What ran while files loaded is no test's doing.
    def tests_begin
      @tests_begin ||= counts
    end

    def tests_end
      counts.each do |file, counts|
        next unless File.file?(file)

        source, before = File.binread(file).lines, tests_begin[file] || []
        lines = counts.each_with_index.select(&:first).to_h do |count, i|
          [i + 1, count > (before[i] || 0) && !source[i].to_s.match?(/\A\s*((def|class|module)\b|[A-Z]\w*\s*=[^=~])/)]
        end
        emit(kind: "lines", file: file, lines: lines)
      end
    end

    def run_rspec
      $PROGRAM_NAME = "rspec" # Under any other name it does not look in spec/.
      require "rspec/core"
      require "rspec/core/formatters"
      RSpec::Core::Formatters.register(RSpecFormatter, :start, :message, :example_finished, :stop)
      exit RSpec::Core::Runner.run(["--format", "Pawl::RSpecFormatter", "--no-fail-fast", *ARGV]).to_i
    end

    # Minitest and test-unit run the loaded tests at exit, and so before this block.
    def run_files
      process = Process.pid
      at_exit { tests_end if Process.pid == process }
      SETTINGS["files"].each do |file|
        require File.expand_path(file, START)
      rescue ScriptError, StandardError, SystemExit => e
        emit(kind: "broken", file: file, output: describe(e))
      end
      if defined?(Minitest::CompositeReporter)
        Minitest.autorun
        Minitest::CompositeReporter.prepend(MinitestReporter)
      end
      Test::Unit::TestCase.prepend(TestUnitCase) if defined?(Test::Unit::TestResult) || defined?(Test::Unit::AutoRunner)
      tests_begin
    end
  end

  class RSpecFormatter
    def initialize(_output); end
    def start(_notification) = Pawl.tests_begin
    def stop(_notification) = Pawl.tests_end

    def message(notification)
      file = notification.message[/error occurred while loading (.+)\.$/, 1]
      Pawl.emit(kind: "broken", file: file, output: notification.message) if file
    end

    def example_finished(notification)
      example = notification.example
      result = example.execution_result
      # An example with no title is named after its line or its last expectation, which a patch may change.
      title = example.metadata[:description_args].first.to_s
      group = example.example_group.metadata[:full_description]
      name = Pawl.name_of(example.metadata[:rerun_file_path], "#{group} #{title}".strip.gsub(/0x\h{8,}/, "0x"))
      outcome = result.status == :pending ? "skipped" : result.status
      Pawl.emit(kind: "result", name: name, outcome: outcome, output: result.exception && Pawl.describe(result.exception))
    end
  end

  module MinitestReporter
    def record(result)
      outcome = result.skipped? ? "skipped" : result.passed? ? "passed" : "failed"
      name = Pawl.name_of(result.source_location&.first, result.klass, result.name.sub(/\Atest_\d{4}_/, ""))
      Pawl.emit(kind: "result", name: name, outcome: outcome, output: result.failures.map { |e| Pawl.describe(e) }.join("\n"))
      super
    end
  end

  module TestUnitCase
    def run(result, *, **)
      known = result.faults.size
      super.tap do
        faults = result.faults.drop(known).grep_v(Test::Unit::Notification)
        failed = faults.select { |fault| fault.is_a?(Test::Unit::Failure) || fault.is_a?(Test::Unit::Error) }
        outcome = faults.empty? ? "passed" : failed.empty? ? "skipped" : "failed"
        name = Pawl.name_of(method(method_name).source_location&.first, self.class.name, local_name)
        Pawl.emit(kind: "result", name: name, outcome: outcome, output: failed.map(&:long_display).join("\n"))
      end
    end
  end

  # A project that measures for itself, as with SimpleCov, takes over.
  module SharedCoverage
    def start(*, **)
      result if Pawl::SETTINGS.delete("coverage")
      super
    end
  end
end

if Pawl::SETTINGS["coverage"]
  Coverage.start(lines: true)
  Coverage.singleton_class.prepend(Pawl::SharedCoverage)
end
Pawl::SETTINGS["files"] ? Pawl.run_files : Pawl.run_rspec
