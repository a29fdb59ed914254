package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pawl/pawl/internal/text"
	"github.com/pawl/pawl/provider"
)

// ListModels asks for the names of the models at path. A server that has no such list, or shows it
// only to some keys, has still answered, and names none.
func (e *Endpoint) ListModels(ctx context.Context, path string) ([]string, error) {
	body, err := e.Get(ctx, path)
	if err := Validated(err); err != nil {
		return nil, err
	}
	if StatusOf(err) == http.StatusNotFound && strings.Trim(e.base.Path, "/") == "" && !strings.HasPrefix(path, "v1") {
		if below, _ := e.Get(ctx, "v1/"+path); gjson.GetBytes(below, "data").IsArray() {
			return nil, misconfigured(origin(e.base)+" has its API below /v1", "add /v1 to the base URL")
		}
	}
	var names []string
	for _, name := range gjson.GetManyBytes(body, "data.#.id", "models.#.name") {
		for _, listed := range name.Array() {
			names = append(names, strings.TrimPrefix(listed.String(), "models/"))
		}
	}
	return names, nil
}

// StatusOf returns the HTTP status with which a request was refused, or zero.
func StatusOf(err error) int {
	if known, ok := errors.AsType[*provider.Error](err); ok {
		return known.Status
	}
	return 0
}

// Validated judges the outcome of a request that only tries the connection: it keeps the errors
// that a request to generate would meet too.
func Validated(err error) error {
	known, ok := errors.AsType[*provider.Error](err)
	switch {
	case !ok:
		return err
	case known.Kind == provider.BadReply && strings.Contains(known.Message, notJSON):
		return misconfigured(known.Message, "check the base URL, and that no proxy or sign-in page is in the way")
	case known.Kind == provider.BadReply, known.Kind == provider.RateLimited, strings.Contains(known.Message, "api.model.read"):
		return nil
	case slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, known.Status):
		return nil
	}
	return known
}

var noSuchModel = regexp.MustCompile(`(?i)model_not_found|model: |does not exist|is not found`)

// CheckModel fails if the server, which listed these names, has no such model. A name that is not
// listed may be an alias, so the server is asked about it below path. Other servers than the vendor's
// may answer to any name, so there only a slip of the pen, or the server's own word, counts.
func (e *Endpoint) CheckModel(ctx context.Context, path, model string, names []string) error {
	model = strings.TrimPrefix(model, "models/")
	if model == "" || len(names) == 0 || slices.Contains(names, model) {
		return nil
	}
	body, err := e.Get(ctx, path+"/"+Segment(model))
	if gjson.GetBytes(body, "id").Exists() || gjson.GetBytes(body, "name").Exists() {
		return nil
	}
	nearest := text.Nearest(model, names)
	shortened := strings.Contains(strings.ToLower(nearest), strings.ToLower(model)) || strings.HasPrefix(model, nearest+":")
	denied := StatusOf(err) == http.StatusNotFound && (e.Official || noSuchModel.MatchString(err.Error()))
	if !denied && (nearest == "" || shortened) {
		return nil
	}
	return misconfigured(fmt.Sprintf("%s has no model %q", origin(e.base), model), Excerpt(text.Suggest(model, names)))
}

// Counted is Validated for a request to count a model's tokens, where a 404 may be about the model.
func Counted(err error) error {
	if StatusOf(err) == http.StatusNotFound && aboutModel.MatchString(err.Error()) {
		return err
	}
	return Validated(err)
}

var aboutModel = regexp.MustCompile(`(?i)\bmodel\b`)
