package browsertest

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/chromedp/kb"
	"golang.org/x/net/websocket"
)

// firefox speaks WebDriver BiDi (https://w3c.github.io/webdriver-bidi/), which Firefox serves itself.
type firefox struct {
	browser *Browser
	socket  *websocket.Conn
	tab     string
	calls   int
}

type object = map[string]any

// origin is what the connection calls itself. Firefox accepts only one that it was told of.
const origin = "http://127.0.0.1"

// preferences keep Firefox from calling its makers' services.
const preferences = `user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`

func startFirefox(b *Browser, path string) (driver, error) {
	profile := b.t.TempDir()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600); err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	b.t.Cleanup(stop)
	cmd := exec.CommandContext(ctx, path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "--remote-allow-origins", origin)
	cmd.Env = append(os.Environ(), "HOME="+profile)
	output, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	f := &firefox{browser: b}
	b.t.Cleanup(func() {
		if f.socket == nil || f.call("browser.close", object{}, nil) != nil {
			stop()
		}
		cmd.Wait()
	})
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); ok {
			go io.Copy(io.Discard, output)
			return f, f.connect(address)
		}
	}
	return nil, errors.New("firefox ended before it listened")
}

func (f *firefox) connect(address string) (err error) {
	f.socket, err = websocket.Dial(address+"/session", "", origin)
	if err != nil {
		return err
	}
	var tab struct{ Context string }
	err = cmp.Or(
		f.call("session.new", object{"capabilities": object{}}, nil),
		f.call("browsingContext.create", object{"type": "tab"}, &tab))
	f.tab = tab.Context
	events := []string{"log.entryAdded", "network.beforeRequestSent"}
	return cmp.Or(err, f.call("session.subscribe", object{"events": events, "contexts": []string{f.tab}}, nil))
}

// call sends a command, and hears the events that come before its result.
func (f *firefox) call(method string, params object, result any) error {
	f.calls++
	if err := websocket.JSON.Send(f.socket, object{"id": f.calls, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		var reply struct {
			Type, Method, Message string
			Result                json.RawMessage
			Params                struct {
				Text    string
				Request struct{ URL string }
			}
		}
		switch err := websocket.JSON.Receive(f.socket, &reply); {
		case err != nil:
			return err
		case reply.Method == "log.entryAdded":
			f.browser.fault("console: " + reply.Params.Text)
		case reply.Type == "event":
			f.browser.requested(reply.Params.Request.URL)
		case reply.Type == "error":
			return fmt.Errorf("%s: %s", method, reply.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(reply.Result, result)
		}
	}
}

func (f *firefox) navigate(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil)
}

func (f *firefox) evaluate(script string) (string, error) {
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{"expression": script, "target": object{"context": f.tab}, "awaitPromise": true}, &reply)
	if reply.ExceptionDetails != nil {
		err = errors.New(reply.ExceptionDetails.Text)
	}
	return reply.Result.Value, err
}

func (f *firefox) perform(device string, actions ...object) error {
	return f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (f *firefox) mouse(x, y float64, down bool) error {
	if down {
		return f.perform("pointer", object{"type": "pointerMove", "x": int(x), "y": int(y)}, object{"type": "pointerDown", "button": 0})
	}
	return f.perform("pointer", object{"type": "pointerUp", "button": 0})
}

// webDriverKeys turns chromedp's codes for keys into WebDriver's.
var webDriverKeys = strings.NewReplacer(
	kb.Backspace, "\ue003", kb.Tab, "\ue004", kb.Enter, "\ue006", kb.Escape, "\ue00c", kb.PageUp, "\ue00e", kb.PageDown, "\ue00f",
	kb.End, "\ue010", kb.Home, "\ue011", kb.ArrowLeft, "\ue012", kb.ArrowRight, "\ue014")

func (f *firefox) press(keys string) error {
	var actions []object
	for _, key := range webDriverKeys.Replace(keys) {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.perform("key", actions...)
}

func (f *firefox) resize(width, height int) error {
	return f.call("browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": width, "height": height}}, nil)
}

func (f *firefox) screenshot() ([]byte, error) {
	var reply struct{ Data []byte }
	err := f.call("browsingContext.captureScreenshot", object{"context": f.tab}, &reply)
	return reply.Data, err
}
