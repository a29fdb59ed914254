package equiv

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A javaClass is what javap -v prints of one class.
type javaClass struct {
	methods []*javaMethod
	// bootstraps holds what each invokedynamic is made from: a lambda, or the text around joined strings.
	bootstraps []string
}

type javaMethod struct {
	name  string
	code  []string
	lines []int
}

var (
	javapClass       = regexp.MustCompile(`(?m)^Classfile (.*)$`)
	javapThisClass   = regexp.MustCompile(`(?m)^  this_class: #\d+\s+// "?(\S+)`)
	javapMethod      = regexp.MustCompile(`^  \S.*?([\w$]+)\(.*\).*;$`)
	javapLine        = regexp.MustCompile(`^\s+line (\d+): \d+$`)
	javapBootstrap   = regexp.MustCompile(`(?m)^  \d+: #\d+ `)
	javapPoolIndex   = regexp.MustCompile(`^(\d+: \w+)\s+#\d+(,\s+\d+)?\s+`)
	javapDynamic     = regexp.MustCompile(`^(\d+: \w+[,\d\s]+// (?:InvokeDynamic|Dynamic) )#(\d+)`)
	javapLambda      = regexp.MustCompile(`lambda\$[\w$]+`)
	javapNumberedOne = regexp.MustCompile(`^\d+: (?:new|getstatic|invoke\w+|checkcast|instanceof)\b.*[\w/]\$\d`)
)

// parseJavap returns the classes by the name of their file and the folder of their package.
func parseJavap(listing string) map[string]*javaClass {
	classes := map[string]*javaClass{}
	starts := javapClass.FindAllStringSubmatchIndex(listing, -1)
	for i, start := range starts {
		text := listing[start[1]:]
		if i+1 < len(starts) {
			text = listing[start[1]:starts[i+1][0]]
		}
		if name := javapThisClass.FindStringSubmatch(text); name != nil {
			folder, _ := path.Split(name[1])
			classes[path.Base(listing[start[2]:start[3]])+" "+strings.TrimSuffix(folder, "/")] = parseJavaClass(text)
		}
	}
	return classes
}

func parseJavaClass(text string) *javaClass {
	class := &javaClass{}
	_, text, _ = strings.Cut(text, "\n{\n")
	members, attributes, _ := strings.Cut(text, "\n}\n")
	method, inCode := &javaMethod{}, false
	for row := range strings.SplitSeq(members, "\n") {
		indent := len(row) - len(strings.TrimLeft(row, " "))
		switch line := javapLine.FindStringSubmatch(row); {
		case indent == 2:
			method, inCode = &javaMethod{}, false
			if head := javapMethod.FindStringSubmatch(row); head != nil {
				method.name, class.methods = head[1], append(class.methods, method)
			}
		case line != nil:
			n, _ := strconv.Atoi(line[1])
			method.lines = append(method.lines, n)
		case indent <= 6 && strings.HasSuffix(row, ":") || strings.HasPrefix(row, "      StackMapTable"):
			inCode = row == "    Code:" || row == "      Exception table:"
		case inCode && !strings.HasPrefix(row, "      stack="):
			method.code = append(method.code, javapPoolIndex.ReplaceAllString(strings.TrimLeft(row, " "), "$1$2 "))
		}
	}
	_, attributes, _ = strings.Cut(attributes, "BootstrapMethods:\n")
	attributes, _, _ = strings.Cut(attributes, "\nInnerClasses:")
	for _, entry := range javapBootstrap.Split(attributes, -1)[1:] {
		var rows []string
		for row := range strings.SplitSeq(strings.TrimSuffix(entry, "\n"), "\n") {
			rows = append(rows, poolIndexBeforeText.ReplaceAllString(row, ""))
		}
		class.bootstraps = append(class.bootstraps, strings.Join(rows, "\n"))
	}
	return class
}

// poolIndexBeforeText takes one space only, since a string's own spaces follow it.
var poolIndexBeforeText = regexp.MustCompile(`^\s+#\d+ `)

// codeOf stands for each method of a name that has code in some lines.
func (c *javaClass) codeOf(first, last int, name string) (code []string) {
	if c == nil {
		return []string{""}
	}
	for _, method := range c.methods {
		named := method.name == name || strings.HasSuffix(method.name, "$"+name)
		if named && slices.ContainsFunc(method.lines, func(line int) bool { return first <= line && line <= last }) {
			code = append(code, c.digest(method))
		}
	}
	return code
}

// digest takes lambdas by their content. It is "" for a method that leans on a numbered class, as an
// anonymous class or a switch over an enum does.
func (c *javaClass) digest(method *javaMethod) string {
	var parts []string
	for _, row := range method.code {
		if javapNumberedOne.MatchString(row) {
			return ""
		}
		if dynamic := javapDynamic.FindStringSubmatch(row); dynamic != nil {
			n, _ := strconv.Atoi(dynamic[2])
			if n >= len(c.bootstraps) {
				return ""
			}
			made, whole := c.withLambdas(c.bootstraps[n], method)
			if !whole {
				return ""
			}
			row = dynamic[1] + made + row[len(dynamic[0]):]
		}
		parts = append(parts, row)
	}
	return digest(parts...)
}

func (c *javaClass) withLambdas(bootstrap string, user *javaMethod) (made string, whole bool) {
	whole = true
	made = javapLambda.ReplaceAllStringFunc(bootstrap, func(name string) (code string) {
		if i := slices.IndexFunc(c.methods, func(m *javaMethod) bool { return m.name == name }); i >= 0 && c.methods[i] != user {
			code = c.digest(c.methods[i])
		}
		whole = whole && code != ""
		return code
	})
	return made, whole
}
