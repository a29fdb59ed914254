package source

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func parseShellTree(path, text string, comments bool) (*syntax.File, error) {
	variant := syntax.LangBash
	if strings.HasSuffix(path, ".bats") {
		variant = syntax.LangBats
	}
	return syntax.NewParser(syntax.KeepComments(comments), syntax.Variant(variant)).Parse(strings.NewReader(text), path)
}

// parseShell takes words, comments and statements from the syntax tree, and
// lexes only the keywords and operators between them.
func (f *File) parseShell(g *grammar) []span {
	tree, err := parseShellTree(f.Path, f.Text, true)
	if err != nil {
		f.SyntaxError = &SyntaxError{Line: 1, Message: err.Error()}
		if parse, ok := errors.AsType[syntax.ParseError](err); ok {
			f.SyntaxError = &SyntaxError{Line: int(parse.Pos.Line()), Message: parse.Text}
		}
		f.Tokens, f.Comments = lex(g, f.Text)
		return nil
	}
	c := &shellCutter{File: f, words: map[int]Token{}}
	syntax.Walk(tree, c.visit)

	between := *g
	between.lineComment = ""
	l := &lexer{grammar: &between, line: 1}
	for _, word := range c.sortedWords() {
		if word.Offset < l.at || word.End > len(f.Text) {
			continue
		}
		for l.text = f.Text[:word.Offset]; l.at < word.Offset; {
			l.step()
		}
		if l.text = f.Text; word.Prefix == "#" {
			l.comment(l.lineEnd())
			continue
		}
		word.Line = l.line
		l.tokens = append(l.tokens, word)
		l.advance(word.End)
	}
	for l.text = f.Text; l.at < len(f.Text); {
		l.step()
	}
	f.Comments = l.comments
	f.Tokens = slices.DeleteFunc(l.tokens, func(t Token) bool { return t.Is(`\`) })
	return c.spans
}

type shellCutter struct {
	*File
	words map[int]Token // by offset
	spans []span
}

func (c *shellCutter) sortedWords() Tokens {
	words := make(Tokens, 0, len(c.words))
	for _, word := range c.words {
		words = append(words, word)
	}
	slices.SortFunc(words, func(a, b Token) int { return a.Offset - b.Offset })
	return words
}

// word records a token unless an outer node has already said what it is.
func (c *shellCutter) word(node syntax.Node, t Token) {
	t.Offset, t.End = int(node.Pos().Offset()), int(node.End().Offset())
	if _, known := c.words[t.Offset]; !known && t.End > t.Offset {
		c.words[t.Offset] = t
	}
}

func (c *shellCutter) name(literal *syntax.Lit, called bool) {
	if literal != nil {
		c.word(literal, Token{Kind: Name, Text: literal.Value, Called: called})
	}
}

func (c *shellCutter) visit(node syntax.Node) bool {
	c.visitWords(node)
	switch node := node.(type) {
	case *syntax.File:
		c.block(node.Stmts)
	case *syntax.Block:
		c.block(node.Stmts)
	case *syntax.Subshell:
		c.block(node.Stmts)
	case *syntax.IfClause:
		c.block(node.Then)
	case *syntax.WhileClause:
		c.block(node.Do)
	case *syntax.ForClause:
		c.block(node.Do)
	case *syntax.CaseItem:
		c.add(node.Pos(), node.End())
		c.block(node.Stmts)
	}
	return true
}

func (c *shellCutter) visitWords(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Comment:
		c.word(node, Token{Prefix: "#"})
	case *syntax.CallExpr:
		if len(node.Args) > 0 {
			command, _ := node.Args[0].Parts[0].(*syntax.Lit)
			c.name(command, true)
		}
	case *syntax.DeclClause:
		c.word(node.Variant, Token{Kind: Keyword, Text: node.Variant.Value})
	case *syntax.FuncDecl:
		c.name(node.Name, false)
	case *syntax.Assign:
		c.name(node.Name, false)
	case *syntax.WordIter:
		c.name(node.Name, false)
	case *syntax.ParamExp:
		c.name(node.Param, false)
	case *syntax.ArithmExp:
		c.arithmetic(node)
	case *syntax.ArithmCmd:
		c.arithmetic(node)
	case *syntax.SglQuoted:
		c.word(node, Token{Kind: String, Text: node.Value})
	case *syntax.DblQuoted:
		for _, part := range node.Parts {
			if literal, ok := part.(*syntax.Lit); ok {
				c.word(literal, Token{Kind: String, Text: literal.Value})
			}
		}
	case *syntax.Lit:
		if _, err := strconv.Atoi(node.Value); err == nil {
			c.word(node, Token{Kind: Number, Text: node.Value})
		} else if node.Value == "]" || node.Value == "=" || node.Value == "!=" || node.Value == "==" || strings.HasPrefix(node.Value, "-") {
			c.word(node, Token{Kind: Punct, Text: node.Value})
		}
		c.word(node, Token{Kind: String, Text: node.Value, Prefix: "w"})
	}
}

// arithmetic marks the variables of an expression, which need no dollar there.
func (c *shellCutter) arithmetic(expression syntax.Node) {
	syntax.Walk(expression, func(node syntax.Node) bool {
		if literal, ok := node.(*syntax.Lit); ok && syntax.ValidName(literal.Value) {
			c.name(literal, false)
		}
		_, nested := node.(*syntax.CmdSubst)
		return !nested
	})
}

func (c *shellCutter) add(from, to syntax.Pos) {
	if to.After(from) {
		c.spans = append(c.spans, span{int(from.Offset()), min(int(to.Offset()), len(c.Text))})
	}
}

// block cuts an if from its elif and else, so that each arm is a statement.
func (c *shellCutter) block(statements []*syntax.Stmt) {
	for _, statement := range statements {
		from := statement.Pos()
		for arm, _ := statement.Cmd.(*syntax.IfClause); arm != nil && arm.Else != nil; arm = arm.Else {
			c.add(from, arm.Else.Position)
			from = arm.Else.Position
		}
		end := statement.End()
		for _, redirect := range statement.Redirs {
			if redirect.Hdoc != nil && redirect.Hdoc.End().After(end) {
				end = redirect.Hdoc.End()
			}
		}
		c.add(from, end)
	}
}

// ShellTree spells a script's syntax tree, without its comments and layout.
func ShellTree(path, script string) (string, error) {
	// The printer takes only one of these at a time.
	for _, option := range []syntax.PrinterOption{syntax.Minify(true), syntax.SingleLine(true)} {
		tree, err := parseShellTree(path, script, false)
		if err != nil {
			return "", err
		}
		var out strings.Builder
		if err := syntax.NewPrinter(option).Print(&out, tree); err != nil {
			return "", err
		}
		script = out.String()
	}
	return script, nil
}
