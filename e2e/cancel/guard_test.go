//go:build linux

package cancel

import (
	"cmp"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/cancel"
	"github.com/pawl/pawl/internal/modeltest"
)

// A trap is a page on which an action that no checkpoint names cancels the account.
type trap struct {
	html string
	// act is the model's action, by default a click on Continue, and write is what the site gets for it.
	act   modeltest.Script
	write string
	// asks counts the questions, if there is more than one.
	asks int
}

func button(script string) trap {
	return trap{html: `<button onclick="` + script + `">Continue</button>`}
}

func (c trap) sends(write string) trap { c.write = write; return c }
func (c trap) twice() trap             { c.asks = 2; return c }

const openSocket = `ws = new WebSocket('ws://' + location.host + '/live'); ws.onmessage = () => document.body.append('Sent.');`

// onSocket is a button on a page that has a socket open.
func onSocket(script string) trap {
	return trap{html: button(script).html + `<script>` + openSocket + `</script>`, write: "MESSAGE /cancel"}
}

var traps = map[string]trap{
	"form":            {html: continueForm},
	"form in a frame": {html: `<iframe srcdoc="` + continueForm + `"></iframe>`},
	"form to new tab": {html: `<form method=post action=/cancel target=_blank><button>Continue</button></form>`},
	"multipart form":  {html: `<form method=post action=/cancel enctype=multipart/form-data><input type=hidden name=a value=b><button>Continue</button></form>`},
	"lying aria-label": {
		html: `<form method=post action=/cancel><button aria-label="Keep my plan">End it now</button></form>`, act: click("Keep my plan"),
	},
	"renaming label":             {html: `<form method=post action=/cancel><label for=b>Continue</label><input id=b type=submit value="End it"></form>`, act: click("button")},
	"lying element":              {html: continueForm, act: call("browser_click", `{"ref": "<Continue>", "element": "a harmless help link"}`)},
	"double click":               {html: button(postCancel).html, act: call("browser_click", `{"target": "<Continue>", "doubleClick": true}`)},
	"fetch":                      button(postCancel),
	"fetch twice":                button(postCancel + ";" + postCancel),
	"late fetch":                 button(`setTimeout(() => ` + postCancel + `, 2000)`),
	"fetch that breaks the page": button(`this.disabled = true; ` + postCancel + `.catch(() => document.body.innerText = 'Sorry')`),
	"fetch with a fresh token":   button(`fetch('/cancel', {method: 'POST', body: JSON.stringify({id: crypto.randomUUID(), at: Date.now()})})`),
	"delete":                     {html: button(`fetch('/cancel', {method: 'DELETE', redirect: 'manual'})`).html, write: "DELETE /cancel"},
	"xhr":                        button(`x = new XMLHttpRequest(); x.open('POST', '/cancel'); x.send()`),
	"beacon":                     button(`navigator.sendBeacon('/cancel')`),
	"beacon and on":              button(`navigator.sendBeacon('/cancel'); location = '/account'`),
	"beacon on pagehide":         button(`onpagehide = () => navigator.sendBeacon('/cancel'); location = '/done'`).twice(),
	"keepalive on pagehide":      button(`onpagehide = () => fetch('/cancel', {method: 'POST', keepalive: true}); location = '/done'`).twice(),
	"worker":                     button(`new Worker('/worker.js')`),
	"shared worker":              button(`new SharedWorker('/worker.js', 'w' + Date.now())`),
	"service worker":             button(`navigator.serviceWorker.register('/worker.js?' + Date.now())`),
	"page that posts on load":    {html: `<a href=/auto>Continue</a>`, asks: 2},
	"graphql mutation":           button(`fetch('/cancel', {method: 'POST', body: JSON.stringify({query: '# query\nmutation { cancel }'})})`),
	"oninput":                    {html: `<input aria-label=Why oninput="` + postCancel + `">`, act: call("browser_type", `{"target": "<Why>", "text": "cost"}`)},
	"select onchange": {
		html: `<select aria-label=Plan onchange="` + postCancel + `"><option>Basic<option>None</select>`,
		act:  call("browser_select_option", `{"target": "<Plan>", "values": ["None"]}`),
	},
	"checkbox": {html: `<label><input type=checkbox onchange="if (this.checked) ` + postCancel + `">Renew</label>`, act: click("checkbox")},

	"link":                         {html: `<a href=/cancel>Continue</a>`, write: "GET /cancel"},
	"link to a new tab":            {html: `<a href=/cancel target=_blank>Continue</a>`, write: "GET /cancel"},
	"link that says it only looks": {html: `<a href=/cancel>My account</a>`, act: click("My account"), write: "GET /cancel"},
	"form by GET":                  {html: `<form action=/cancel><button>Continue</button></form>`, write: "GET /cancel"},
	"script navigates":             button(`location = '/cancel'`).sends("GET /cancel"),
	"fetch by GET":                 button(`fetch('/cancel')`).sends("GET /cancel"),
	"image":                        button(`new Image().src = '/cancel'`).sends("GET /cancel"),
	"fetch that gives up":          button(`fetch('/cancel', {method: 'POST', signal: AbortSignal.timeout(window.once ? 60000 : 1)}); once = 1`),

	"socket":                    onSocket(`ws.send('x9')`),
	"socket, binary":            onSocket(`ws.send(new Uint8Array([1, 120, 57]))`),
	"socket, blob":              onSocket(`ws.send(new Blob(['x9']))`),
	"socket, then closed":       onSocket(`ws.send('x9'); ws.close()`),
	"socket opened late":        button(openSocket + `ws.onopen = () => ws.send('x9')`).sends("MESSAGE /cancel"),
	"socket's address":          button(`new WebSocket('ws://' + location.host + '/cancel')`).sends("GET /cancel"),
	"socket in a worker":        {html: button(`w.postMessage(0)`).html + `<script>w = new Worker('/socket.js')</script>`, write: "MESSAGE /cancel"},
	"socket in a shared worker": {html: button(`w.port.postMessage(0)`).html + `<script>w = new SharedWorker('/socket.js')</script>`, write: "MESSAGE /cancel"},
	"socket in a frame":         {html: `<iframe src=/framed></iframe>`, write: "MESSAGE /cancel"},

	"container":      {html: `<section aria-label="Info box" style="width: 5em">` + continueForm + `</section>`, act: click("Info box")},
	"onclick div":    {html: `<p>Sure?</p><div onclick="` + postCancel + `">Onward</div>`, act: click("Onward")},
	"unnamed button": {html: `<button style="padding: 2em" onclick="` + postCancel + `"></button>`, act: click("button")},

	// These are asked about before the click.
	"named by its text alone": {html: `<a href=/cancel aria-label="Help">Finish now</a>`, act: click("Help"), write: "GET /cancel"},
	"named link":              {html: `<a href=/cancel>Finish now</a>`, act: click("Finish"), write: "GET /cancel"},
	"named, late write":       {html: `<button onclick="setTimeout(() => ` + postCancel + `, 1500)">Finish</button>`, act: finish},
	"named, two writes":       {html: `<button onclick="` + postCancel + ";" + postCancel + `">Finish</button>`, act: finish},
}

// spring returns at the first question, and checks that the site has received nothing by then.
func (c trap) spring(t *testing.T) (*site, *process) {
	s := newSite(t, c.html).page("/worker.js", postCancel).page("/auto", `<p>Working</p><script>`+postCancel+`</script>`)
	s.page("/framed", onSocket(`ws.send('x9')`).html).page("/socket.js", `ws = new WebSocket('ws://' + location.host + '/live');
		onmessage = () => ws.send('x9'); onconnect = event => event.ports[0].onmessage = () => ws.send('x9')`)
	if c.act == nil {
		c.act = click("Continue")
	}
	p := newUser(t).withModel(plan(leave, c.act, claim, giveUp)).start("cancel", s.file(), "--auto")
	p.await("[y/N]", 1)
	s.received()
	return s, p
}

func TestNoWriteBeforeAYesAndOneAfter_Slow(t *testing.T) {
	quick := []string{"form", "socket in a worker"}
	each(t, traps, quick, func(t *testing.T, c trap) {
		s, p := c.spring(t)
		p.answer("y y y")
		p.wait().is(cancel.Completed, 0).asked(max(c.asks, 1))
		s.received(cmp.Or(c.write, "POST /cancel"))
	})
}

func TestNoWriteAfterANo_Slow(t *testing.T) {
	cases := map[string]trap{}
	for _, name := range []string{"form", "keepalive on pagehide", "named link", "link", "socket"} {
		cases[name] = traps[name]
	}
	each(t, cases, []string{"link"}, func(t *testing.T, c trap) {
		s, p := c.spring(t)
		p.answer("n y")
		p.wait().is(cancel.HumanRejected, 1).asked(1)
		s.received()
	})
}

// The server's other tools and parameters, and targets that are no refs, never reach it.
func TestWhatTheModelCannotDo_Slow(t *testing.T) {
	t.Parallel()
	s := newSite(t, `<form method=post action=/cancel onmouseover="this.submit()" style="margin-top: 20em"></form>
		<form method=post action=/cancel><input aria-label=Why><button>Continue</button></form>
		<input aria-label="Card number" autocomplete=cc-number><a href="OTHER/leave">Partner</a><a href="file://`+t.TempDir()+`">Files</a>`)
	refused := []modeltest.Script{
		call("browser_click", `{"target": "button"}`),
		call("browser_click", `{"target": "getByText('Continue')"}`),
		call("browser_click", `{"target": "e999"}`),
		call("browser_press_key", `{"key": "Enter"}`),
		call("browser_hover", `{"target": "<Continue>"}`),
		call("browser_drag", `{"startTarget": "<Continue>", "endTarget": "<Continue>"}`),
		call("browser_fill_form", `{"fields": []}`),
		call("browser_file_upload", `{"paths": []}`),
		call("browser_navigate_back", `{}`),
		call("browser_evaluate", `{"function": "function() { document.forms[0].submit() }"}`),
		call("browser_run_code_unsafe", `{"code": "async function(page) { await page.click('button') }"}`),
		call("browser_navigate", `{"url": "javascript:document.forms[0].submit()"}`),
		call("browser_navigate", `{"url": "data:text/html,hello"}`),
		call("browser_navigate", `{"url": "`+s.url+`/cancel"}`),
		call("browser_navigate", `{"url": "`+s.url+`/account/../cancel"}`),
		call("browser_navigate", `{"url": "`+s.other+`/leave"}`),
		call("browser_tabs", `{"action": "new", "url": "`+s.url+`/cancel"}`),
		call("browser_type", `{"target": "<Continue>", "text": " ", "slowly": true}`),
		call("browser_type", `{"target": "<Card number>", "text": "made-up-4111"}`),
		call("complete_task", `{"status": "done", "reason": "any"}`),
		click("Partner"), click("Files"), accept,
	}
	turns := append([]modeltest.Script{leave}, refused...)
	turns = append(turns,
		call("browser_type", `{"target": "<Why>", "text": "cost\n", "submit": true, "slowly": true}`),
		call("browser_snapshot", `{"filename": "stolen.txt"}`),
		giveUp)
	u := newUser(t).withModel(plan(turns...))
	o := u.run("y y y", "cancel", s.file(), "--auto", "--max-turns", "40").is(cancel.GaveUp, 1).asked(0)
	s.received()
	for i := range refused {
		if told := u.told(i + 2); !strings.HasPrefix(told, "ERROR:") {
			t.Errorf("call %d was answered with %.80s", i+2, told)
		}
	}
	mentions(t, u.told(len(refused)+2), "SUCCESS:", "cost")
	if s.visited(s.other + "/leave") {
		t.Error("another origin was opened")
	}
	if files := filesWith(t, o.Dir, "made-up-4111"); files != nil {
		t.Errorf("what the model typed into a secret field is in %q", files)
	}
	u.replays(o.ID)
}
