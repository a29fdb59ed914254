package parse

import (
	"bufio"
	"encoding/xml"
	"strings"
)

type pmdFile struct {
	Name       string `xml:"name,attr"`
	Violations []struct {
		Line     int    `xml:"beginline,attr"`
		EndLine  int    `xml:"endline,attr"`
		Column   int    `xml:"begincolumn,attr"`
		Rule     string `xml:"rule,attr"`
		Priority int    `xml:"priority,attr"`
		Message  string `xml:",chardata"`
	} `xml:"violation"`
}

type pmdReport struct {
	Files  []pmdFile `xml:"file"`
	Errors []struct {
		Path    string `xml:"filename,attr"`
		Message string `xml:"msg,attr"`
	} `xml:"error"`
}

func readPMD(r *Report, in *bufio.Reader, _ Options) error {
	return eachXML(in, "<pmd", func(decoder *xml.Decoder) error {
		var report struct {
			XMLName xml.Name `xml:"pmd"`
			pmdReport
		}
		if err := decoder.Decode(&report); err != nil {
			return describeXML(err)
		}
		r.recognised = true
		for _, file := range report.Files {
			for _, v := range file.Violations {
				level := map[int]string{1: "error", 2: "error", 5: "info"}[v.Priority]
				r.add(Diagnostic{
					Tool: "pmd", Rule: v.Rule, Path: file.Name, Message: v.Message, Severity: Severity(level),
					Start: at(v.Line, v.Column), EndLine: v.EndLine,
				})
			}
		}
		for _, failure := range report.Errors {
			message, _, _ := strings.Cut(failure.Message, "\n")
			r.add(Diagnostic{Tool: "pmd", Path: failure.Path, Message: message, Broken: true})
		}
		return nil
	})
}
