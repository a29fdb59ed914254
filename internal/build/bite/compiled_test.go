//go:build full

package bite

import (
	"os/exec"
	"testing"

	"github.com/pawl/pawl/internal/testkit"
)

func TestGoTrials(t *testing.T) {
	testkit.Need(t, "go")
	try := bench(t, files{"go.mod": "module app\n\ngo 1.22\n", "app.go": "package app\n\nfunc Trim(s string) string { return s }\n"})
	with := func(checks string) files {
		return files{"app.go": `package app

import (
	"os"
	"strings"
)

func Trim(s string) string { return strings.TrimSpace(s) }

type Point struct{ X int }

func (p *Point) Size() int { return p.X }

type Sized interface{ Size() int }

func Parse(s string) *Point { return &Point{X: len(s)} }

func Open(s string) Sized { return &Point{X: len(s)} }

func Save(path string) error { return os.WriteFile(path, nil, 0o600) }
`, "app_test.go": `package app

import (
	"os"
	"testing"
)

func TestNew(t *testing.T) {
	path := t.TempDir() + "/a"
	failed := Save(path)
	_, missing := os.Stat(path)
	if _ = missing; failed != nil || ` + checks + ` {
		t.Fatal("Error: wrong")
	}
}
`}
	}
	expect(t, try("`Trim`", with(`Trim("a") != "a" || Parse("ab") == nil || Open("ab") == nil || (&Point{1}).Size() != 1`)),
		"unchecked Open, unchecked Parse, unchecked Save, unshown Trim")
	expect(t, try("`Trim`", with(`Trim(" a") != "a" || Parse("ab").X != 2 || Open("ab").Size() != 2 || missing != nil`)), "bites")
}

func TestRustTrials(t *testing.T) {
	testkit.Need(t, "cargo")
	try := bench(t, files{
		"Cargo.toml": "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"src/lib.rs": "pub fn clamp(x: i32) -> i32 { x.max(0) }\n",
	})
	with := func(checks string) files {
		return files{"src/lib.rs": `pub fn clamp(x: i32) -> i32 { x.max(0).min(10) }

pub struct Point {
    pub x: i32,
}

pub fn at(x: i32) -> Point {
    Point { x }
}

pub fn parse(text: &str) -> Option<u32> {
    text.parse().ok()
}

#[test]
fn new() {
    ` + checks + "\n}\n"}
	}
	expect(t, try("`at`", with(`assert_eq!(clamp(5), 5); assert!(parse("2").is_some());`)), "unchecked at, unchecked parse, unshown clamp")
	expect(t, try("`at`", with(`assert!(clamp(50) == 10, "too high"); assert!(parse("2") == Some(2), "not two"); assert_eq!(at(1).x, 1);`)), "bites")
}

func TestJavaTrials(t *testing.T) {
	testkit.Need(t, "mvn")
	project := files{
		"pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>app</artifactId><version>1</version>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
</project>`,
		"src/test/java/OldTest.java": "public class OldTest { @org.junit.Test public void old() {} }",
	}
	download := exec.Command("mvn", "--batch-mode", "--quiet", "test")
	download.Dir = testkit.Repo(t, project)
	if output, err := download.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	try := bench(t, project)
	// One result is only looked for, and the other is looked at.
	expect(t, try("", files{
		"src/main/java/Point.java": `import java.util.Optional;
public record Point(int x) {
    static Point at(int x) {
        return new Point(x);
    }

    static Optional<Point> parse(String text) {
        return Optional.of(new Point(text.length()));
    }
}
`,
		"src/test/java/PointTest.java": `import org.junit.*;
public class PointTest {
    @Test
    public void both() {
        Assert.assertNotNull(Point.at(2));
        Assert.assertEquals(2, Point.parse("ab").get().x());
    }
}
`,
	}), "unchecked Point.at")
}
