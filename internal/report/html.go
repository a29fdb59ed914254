package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"net/http"
	"os"

	"github.com/pawl/pawl/internal/text"
)

var (
	//go:embed page/report.html
	pageTemplate string
	//go:embed page/report.css
	pageStyle string
	//go:embed page/report.js
	pageScript string
)

var toneClasses = map[Tone]string{Good: "good", Caution: "caution", Bad: "bad"}

// WriteHTML writes the document as one page. The page's own policy lets it load nothing, and run
// no script but its own.
func (d *Document) WriteHTML(w io.Writer) error {
	page, err := template.New("report").Funcs(template.FuncMap{
		"safe":  text.Safe,
		"class": func(tone Tone) string { return toneClasses[tone] },
		"embed": embedPicture,
		"minus": func(a, b int) int { return a - b },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(pageScript))
	return page.Execute(w, struct {
		*Document
		Style      template.CSS
		Script     template.JS
		ScriptHash string
	}{d, template.CSS(pageStyle), template.JS(pageScript), base64.StdEncoding.EncodeToString(hash[:])})
}

// embedPicture returns a PNG or JPEG file as an address that holds it, or "" if it is gone or is neither.
func embedPicture(path string) template.URL {
	content, _ := os.ReadFile(path)
	if kind := http.DetectContentType(content); kind == "image/png" || kind == "image/jpeg" {
		return template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(content))
	}
	return ""
}
