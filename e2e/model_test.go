package e2e

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pawl/pawl/internal/modeltest"
)

func init() { commands["model"] = model }

// modelServers holds each running script's *modeltest.Server.
var modelServers sync.Map

// model runs a scripted model; modeltest.Parse describes the script.
//
//	model start FILE   serves FILE, and points every vendor's base URL, MODEL_URL and PAWL_MODEL at it;
//	                   given again, it swaps the script and forgets the requests
//	model stop         closes the port
//	model key KEY      refuses any other key
//	model count N      checks the number of requests
//	model under BYTES [N]  checks that request N, or every one, is no larger
//	model sent [N]     prints the text of request N, or of all; -1 is the last
//	model body [N]     prints the JSON instead
//	model embedded     prints the texts that were embedded
func model(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		ts.Fatalf("usage: model start|stop|key|count|under|sent|body|embedded")
	}
	if args[0] == "start" {
		startModel(ts, args[1])
		return
	}
	running, ok := modelServers.Load(ts)
	if !ok {
		ts.Fatalf("no model has been started")
	}
	server := running.(*modeltest.Server)
	switch verb, rest := args[0], args[1:]; verb {
	case "stop":
		server.Close()
		modelServers.Delete(ts)
	case "key":
		server.RequireKey(rest[0])
	case "count":
		if got := len(server.Requests()); got != number(ts, rest[0]) {
			ts.Fatalf("the model got %d requests, want %s", got, rest[0])
		}
	case "under":
		for _, request := range pickRequests(ts, server, rest[1:]) {
			if len(request.Body) > number(ts, rest[0]) {
				ts.Fatalf("a request of turn %d has %d bytes", request.Turn, len(request.Body))
			}
		}
	case "sent", "body":
		for _, request := range pickRequests(ts, server, rest) {
			printLine(ts, map[string]string{"sent": request.Text(), "body": string(request.Body)}[verb])
		}
	case "embedded":
		for _, text := range server.Embedded() {
			printLine(ts, text)
		}
	default:
		ts.Fatalf("unknown: model %s", verb)
	}
}

func startModel(ts *testscript.TestScript, file string) {
	script, err := modeltest.Parse(ts.ReadFile(file))
	ts.Check(err)
	if running, ok := modelServers.Load(ts); ok {
		running.(*modeltest.Server).Play(script)
		return
	}
	server := modeltest.Start(script)
	modelServers.Store(ts, server)
	ts.Defer(func() {
		server.Close()
		modelServers.Delete(ts)
	})
	for _, name := range []string{"MODEL_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST"} {
		ts.Setenv(name, server.URL)
	}
	ts.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
	ts.Setenv("PAWL_MODEL", "openai:"+modeltest.ModelName)
}

func pickRequests(ts *testscript.TestScript, server *modeltest.Server, which []string) []modeltest.Request {
	requests := server.Requests()
	if len(requests) == 0 {
		ts.Fatalf("the model got no request")
	}
	if len(which) == 0 {
		return requests
	}
	n := number(ts, which[0])
	if n < 0 {
		n += len(requests) + 1
	}
	if n < 1 || n > len(requests) {
		ts.Fatalf("the model got only %d requests", len(requests))
	}
	return requests[n-1 : n]
}

func number(ts *testscript.TestScript, written string) int {
	n, err := strconv.Atoi(written)
	ts.Check(err)
	return n
}

func printLine(ts *testscript.TestScript, line string) {
	_, err := fmt.Fprintln(ts.Stdout(), line)
	ts.Check(err)
}
