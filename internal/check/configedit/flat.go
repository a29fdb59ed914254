package configedit

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/source"
)

// A Scope is the files that a block of ESLint's flat config is for. With no Files, it is for all.
type Scope struct {
	Files   []string `json:"files,omitempty"`
	Ignores []string `json:"ignores,omitempty"`
}

// A Block turns rules on in some files.
type Block struct {
	Scope
	Rules []string
}

var (
	errNoBlocks = errors.New("it does not export a plain list of blocks")
	errNoObject = errors.New("it does not export a plain object with its rules")
	identifier  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// joinsBlocks matches the helpers whose arguments are blocks.
	joinsBlocks = regexp.MustCompile(`^(defineConfig\w*|\w+\.config|withNuxt)$`)
	lowLevel    = regexp.MustCompile(`^(["'](off|warn)["']|[01])$`)
)

// AddBlock makes a block's rules errors in ESLint's flat config. Such a file is a program, so the caller must ask
// ESLint whether the edit does what it should.
func AddBlock(name, text string, block Block) (string, error) {
	var missing []string
	for _, rule := range block.Rules {
		blocks := exportedBlocks(name, text)
		if !blocks.opens() || blocks.tokens[0].Is("{") {
			return "", errNoBlocks
		}
		switch level := lastLevel(blocks, rule, block.Scope); {
		case unquoted(level.raw()) == "error", level.raw() == "2":
		case lowLevel.MatchString(level.raw()):
			text = splice(text, level.start(), level.end(), quoteIn(name, text)+"error"+quoteIn(name, text))
		default:
			missing = append(missing, rule)
		}
	}
	if block.Rules = missing; len(missing) == 0 {
		return text, nil
	}
	blocks := exportedBlocks(name, text)
	return blocks.insert(len(blocks.items()), block.Write(quoteIn(name, text), indentStep(text))), nil
}

// AddRules is AddBlock for a config of ESLint's older kind, which exports one object.
func AddRules(name, text string, rules []string) (string, error) {
	quote := quoteIn(name, text)
	level := quote + "error" + quote
	for _, rule := range rules {
		config := exportedBlocks(name, text)
		found, missing := config.descend([]string{"rules", rule})
		pair := keyFor(rule, quote) + ": " + level
		switch {
		case !config.tokens.At(0).Is("{"), len(missing) > 0 && !found.tokens.At(0).Is("{"):
			return "", errNoObject
		case len(missing) == 0:
			now := append(found.items(), found)[0]
			text = splice(text, now.start(), now.end(), level)
		case len(missing) == 1:
			text = found.insert(len(found.items()), pair)
		case slices.ContainsFunc(config.items(), mayHoldRules):
			return "", errNoObject
		default:
			text = config.insert(len(config.items()), "rules: {\n"+indentStep(text)+pair+",\n}")
		}
	}
	return text, nil
}

// mayHoldRules reports whether a member of an object is a spread or a bare name, which a later key would overrule.
func mayHoldRules(member bracketed) bool { return member.tokens.Index(":") < 0 }

func keyFor(rule, quote string) string {
	if identifier.MatchString(rule) {
		return rule
	}
	return quoted(rule, quote)
}

func quoted(word, quote string) string {
	return quote + strings.NewReplacer(`\`, `\\`, quote, `\`+quote, "\n", `\n`).Replace(word) + quote
}

// Write spells the block with a quote mark and a step of indentation.
func (b Block) Write(quote, step string) string {
	list := func(key string, globs []string) string {
		if len(globs) == 0 {
			return ""
		}
		globs = slices.Clone(globs)
		for i, glob := range globs {
			globs[i] = quoted(glob, quote)
		}
		return step + key + ": [" + strings.Join(globs, ", ") + "],\n"
	}
	written := "{\n" + list("files", b.Files) + list("ignores", b.Ignores) + step + "rules: {\n"
	for _, rule := range b.Rules {
		written += step + step + keyFor(rule, quote) + ": " + quote + "error" + quote + ",\n"
	}
	return written + step + "},\n}"
}

// exportedBlocks returns the array or object, or the arguments of a helper, that a config exports.
func exportedBlocks(name, text string) bracketed {
	file := source.Parse(name, []byte(text))
	tokens := file.Tokens
	for i, t := range tokens {
		switch {
		case t.Is("export") && tokens.At(i+1).Is("default"):
			return blocksAt(file, i+2, true)
		case t.Is("module") && tokens.At(i+2).Is("exports") && tokens.At(i+3).Is("="):
			return blocksAt(file, i+4, true)
		}
	}
	return bracketed{text: text}
}

func blocksAt(file *source.File, i int, mayFollow bool) bracketed {
	tokens, first := file.Tokens, i
	for tokens.At(i).Kind == source.Name && tokens.At(i+1).Is(".") {
		i += 2
	}
	switch {
	case tokens.At(i).Is("["), tokens.At(i).Is("{"):
		if list := valueAt(file.Text, tokens, i); !tokens.At(i + len(list.tokens)).Is(".") {
			return list
		}
	case tokens.At(i + 1).Is("("):
		call := valueAt(file.Text, tokens, i+1)
		if items := call.items(); !joinsBlocks.MatchString(file.Text[tokens[first].Offset:tokens[i].End]) {
			break
		} else if len(items) == 1 && items[0].tokens[0].Is("[") {
			return blocksAt(file, i+2, false)
		}
		return call
	case mayFollow && i == first && tokens.At(i).Kind == source.Name:
		for at := range tokens {
			if tokens[at].Is("const") && tokens.At(at+1).Is(tokens[i].Text) {
				return blocksAt(file, at+tokens[at:].Index("=")+1, false)
			}
		}
	}
	return bracketed{text: file.Text}
}

// lastLevel returns a rule's level in the block that has the last word on it for a scope, if that can be seen.
func lastLevel(blocks bracketed, rule string, scope Scope) bracketed {
	for _, block := range slices.Backward(blocks.items()) {
		if !block.tokens[0].Is("{") {
			break
		}
		var files []string
		for _, glob := range block.list([]string{"files"}).items() {
			files = append(files, unquoted(glob.raw()))
		}
		_, narrowed := block.member("files")
		_, excepts := block.member("ignores")
		if narrowed && len(files) == 0 || !slices.Equal(files, scope.Files) || excepts != (len(scope.Ignores) > 0) {
			continue
		}
		if level, missing := block.descend([]string{"rules", rule}); len(missing) == 0 {
			return append(level.items(), level)[0]
		}
		if _, extends := block.member("extends"); extends || block.tokens.Has("...") {
			break
		}
	}
	return bracketed{}
}

// quoteIn returns the quote mark of a program's first string.
func quoteIn(name, text string) string {
	tokens, _ := source.Lex(name, text)
	for _, t := range tokens {
		if quote := quoteOf(text[t.Offset:t.End]); t.Kind == source.String && quote != "" {
			return quote
		}
	}
	return `"`
}
