package java

import (
	"fmt"
	"strings"
	"testing"
)

const sample = `package com.example.shop;
import static a.b.C.*;
/** class Decoy { int no; } */
@jakarta.persistence.Table(name = "\"Or" + "ders\"", indexes = {@Index(name = "i"), @Index(name = "j")})
public final class Order<T extends Comparable<T>> extends a.Base<Long> implements Serializable {
    static final String NAME = "a;b"; // int no;
    private java.util.Map<String, List<Long>> byKey = new Triple<A, B, C>(), other;
    @ManyToOne(fetch = FetchType.LAZY) Product product;
    byte[] data; char brace = '}';
    Runnable task = () -> { int no; };
    static { int no; }
    Order(@Param("x") final Map<A, B> first, long... more) throws E { String s = """
        } "quoted" {
        """; }
    public <R> List<R> find(int page) { return null; }
    enum State { A("x") { int no; }, B; int code; }
    record Line(@Min(1) int count) { Line { int no; } }
}`

func outline(file File) string {
	var out strings.Builder
	for _, declared := range file.Types {
		fmt.Fprintf(&out, "%s %s:%s", declared.Kind, declared.Name, declared.Extends)
		for _, field := range declared.Fields {
			fmt.Fprintf(&out, " %s/%s@%d", field.Type, field.Name, field.Line)
		}
		for _, method := range declared.Methods {
			fmt.Fprintf(&out, " %s(", method.Name)
			for _, parameter := range method.Parameters {
				fmt.Fprintf(&out, "%s/%s,", parameter.Type, parameter.Name)
			}
			out.WriteString(")")
		}
		out.WriteString("\n")
	}
	return out.String()
}

func TestParse(t *testing.T) {
	file := Parse(sample)
	const want = "class Order:Base String/NAME@6 Map/byKey@7 Map/other@7 Product/product@8 byte[]/data@9 char/brace@9 Runnable/task@10" +
		" Order(Map/first,long/more,) find(int/page,)\nenum State: int/code@16\nrecord Line: int/count@17 Line()\n"
	if got := outline(file); got != want || file.Package != "com.example.shop" {
		t.Fatalf("package %s:\n%s", file.Package, got)
	}
	order := file.Types[0]
	table, _ := order.Annotation("Table")
	association, _ := order.Fields[3].Annotation("ManyToOne")
	if table.Arguments["name"] != `"Orders"` || len(table.Nested) != 2 || association.Arguments["fetch"] != "FetchType.LAZY" {
		t.Errorf("annotations: %+v, %+v", table, association)
	}
	if constant := order.Fields[0]; !constant.Has("static") || constant.Value != "a;b" {
		t.Errorf("constant: %+v", constant)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, source string) {
		for _, declared := range Parse(source).Types {
			if !strings.Contains(source, declared.Name) {
				t.Errorf("invented the type %q", declared.Name)
			}
		}
	})
}
