//go:build full

package testrun

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

func TestCargo(t *testing.T) {
	testkit.Need(t, "cargo")
	const lib = "/// ```\n/// assert_eq!(calc::sign(1), 1);\n/// ```\npub fn sign(n: i32) -> i32 {\n    n.signum()\n}\n" +
		"#[cfg(test)]\nmod tests {\n#[test] fn positive() { assert_eq!(super::sign(2), 1, \"wrong sign\") }\n" +
		"#[test] #[ignore = \"slow\"] fn later() {}\n#[test] #[should_panic] fn panics() { panic!() }\n}\n"
	dir := testkit.Repo(t, files{
		"Cargo.toml":      "[workspace]\nmembers = [\"calc\"]\nresolver = \"2\"\n",
		"calc/Cargo.toml": "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"calc/src/lib.rs": lib, "calc/tests/outer.rs": "#[test] fn zero() { assert_eq!(calc::sign(0), 0) }\n",
	})
	for _, sandbox := range []string{"auto", "off"} {
		p := openProject(t, dir, sandbox)
		all := outcomes{
			"calc: tests::positive": Passed, "calc: tests::later": Skipped, "calc: tests::panics": Passed,
			"outer: zero": Passed, "calc: calc/src/lib.rs - sign": Passed,
		}
		wantTests(t, p.run(nil, Options{}), all)
		wantTests(t, p.run(nil, Options{Only: []string{"outer: zero"}}), outcomes{"outer: zero": Passed})
		report := p.run(files{"calc/src/lib.rs": "\n" + strings.Replace(lib, "n.signum()", "n", 1)}, Options{})
		wantText(t, "output", report.Output["calc: tests::positive"], "wrong sign")
		same(t, "a doctest that moved", report.Tests["calc: calc/src/lib.rs - sign"], Passed)
		wantBroken(t, p.run(files{"calc/src/lib.rs": strings.Replace(lib, "n.signum()", "m", 1)}, Options{}), "calc/src/lib.rs", 5, "cannot find value")
		wantTests(t, p.run(nil, Options{}), all)
	}
}

func TestMaven(t *testing.T) {
	testkit.Need(t, "mvn")
	t.Run("pawl's agent", func(t *testing.T) { testMaven(t, "") })
	t.Run("the project's JaCoCo", func(t *testing.T) {
		testMaven(t, `<build><plugins><plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId><version>0.8.12</version>
<executions><execution><goals><goal>prepare-agent</goal></goals></execution></executions></plugin></plugins></build>`)
	})
}

func testMaven(t *testing.T, build string) {
	const sign = `package calc;
public class Sign {
  static int of(int n) {
    if (n < 0) { // RAN
      return Math.max( // UNRUN
        -1, // UNRUN
        n);
    }
    return 1; // RAN
  }
}
`
	dir := testkit.Repo(t, files{
		".gitignore": "target\n",
		"pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>calc</artifactId><version>1</version>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
` + build + `</project>`,
		"src/main/java/calc/Sign.java": sign,
		"src/test/java/calc/SignTest.java": `package calc; import org.junit.*;
public class SignTest { @Test public void positive() { Assert.assertEquals(1, Sign.of(2)); } @Ignore @Test public void later() {} }`,
	})
	download := exec.Command("mvn", "--batch-mode", "--quiet", "test")
	download.Dir = dir
	if output, err := download.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	p := openProject(t, dir, "auto")
	report := p.run(nil, Options{Coverage: true})
	wantTests(t, report, outcomes{"calc.SignTest.positive": Passed, "calc.SignTest.later": Skipped})
	const name = "src/main/java/calc/Sign.java"
	if wantCoverage(t, report, name, sign); build != "" {
		return
	}
	other := files{"src/test/java/calc/OtherTest.java": "package calc; public class OtherTest { @org.junit.Test public void one() {} }"}
	wantTests(t, p.run(other, Options{Only: []string{"calc.OtherTest.one"}}), outcomes{"calc.OtherTest.one": Passed})
	wantText(t, "output", p.run(files{name: strings.Replace(sign, "return 1", "return 2", 1)}, Options{}).Output["calc.SignTest.positive"], "but was:<2>")
	wantBroken(t, p.run(files{name: strings.Replace(sign, "return 1", "return one", 1)}, Options{}), name, 9, "cannot find symbol")
}

func TestCargoCoverage(t *testing.T) {
	testkit.Need(t, "cargo", "llvm-profdata")
	const lib = "pub fn sign(n: i32) -> i32 {\n    if n < 0 { // RAN\n        return -1; // UNRUN\n    }\n    1 // RAN\n}\n"
	p := newProject(t, files{
		"Cargo.toml": "[package]\nname = \"calc\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", "src/lib.rs": lib,
		"tests/a.rs": "#[test] fn good() { assert_eq!(calc::sign(2), 1) }\n#[test] fn old() { assert_eq!(calc::sign(-2), 5) }\n",
	})
	report := p.run(nil, Options{Coverage: true, Tolerated: []string{"a: old"}})
	wantTests(t, report, outcomes{"a: good": Passed, "a: old": Failed})
	same(t, "unmeasured", report.Unmeasured, nil)
	wantCoverage(t, report, "src/lib.rs", lib)
	moved := "\n\n" + strings.Replace(lib, "n < 0", "0 > n", 1)
	wantCoverage(t, p.run(files{"src/lib.rs": moved}, Options{Coverage: true, Tolerated: []string{"a: old"}}), "src/lib.rs", moved)
}

func TestCTest(t *testing.T) {
	testkit.Need(t, "ctest", "cc")
	p := newProject(t, files{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(calc C)\noption(CALC_BUILD_TESTS \"\" OFF)\n" +
			"if(CALC_BUILD_TESTS)\nenable_testing()\nadd_executable(t t.c)\nadd_test(NAME zero COMMAND t)\nendif()\n",
		"t.c": "int main(void) { return 0; }\n",
	})
	wantTests(t, p.run(nil, Options{}), outcomes{"zero": Passed})
	wantTests(t, p.run(files{"t.c": "int main(void) { return 1; }\n"}, Options{}), outcomes{"zero": Failed})
	wantBroken(t, p.run(files{"t.c": "int main(void) { return x; }\n"}, Options{}), "t.c", 1, "undeclared")
	wantTests(t, p.run(nil, Options{}), outcomes{"zero": Passed})
}
