// Package browsertest drives pages in Chromium, for tests.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A Browser is one tab. Its test fails if a page writes to the console, throws, or requests
// anything outside the address that it was opened at.
type Browser struct {
	t   testing.TB
	ctx context.Context

	mu      sync.Mutex
	allowed []string
	faults  []string
}

// Start starts Chromium, or skips the test unless GNRUN_BROWSER_TESTS is set.
func Start(t testing.TB) *Browser {
	t.Helper()
	if os.Getenv("GNRUN_BROWSER_TESTS") == "" {
		t.Skip("set GNRUN_BROWSER_TESTS=1 to test in Chromium")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium(t)), chromedp.DisableGPU, chromedp.WindowSize(1366, 768),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // as root it does not start otherwise
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	b := &Browser{t: t}
	b.ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(b.hear))
	t.Cleanup(func() {
		chromedp.Cancel(b.ctx)
		quit()
		stop()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, fault := range b.faults {
			t.Error(fault)
		}
	})
	b.Do()
	return b
}

func chromium(t testing.TB) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("GNRUN_BROWSER_TESTS is set, but chromium is not on PATH")
	return ""
}

func (b *Browser) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, "exception: "+(&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, fmt.Sprintf("console.%s was called", e.Type))
	case *log.EventEntryAdded:
		b.faults = append(b.faults, "console: "+e.Entry.Text)
	case *network.EventRequestWillBeSent:
		for _, prefix := range append(b.allowed, "data:") {
			if strings.HasPrefix(e.Request.URL, prefix) {
				return
			}
		}
		b.faults = append(b.faults, "request: "+e.Request.URL)
	}
}

// Do runs actions, which must succeed.
func (b *Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// Open loads a page.
func (b *Browser) Open(url string) {
	b.t.Helper()
	address, _, _ := strings.Cut(url, "#")
	b.mu.Lock()
	b.allowed = append(b.allowed, address)
	b.mu.Unlock()
	b.Do(chromedp.Navigate(url))
	b.Until(fmt.Sprintf("location.href.startsWith(%q) && document.readyState === 'complete'", address))
}

// Prefer sets a media feature, such as prefers-color-scheme.
func (b *Browser) Prefer(feature, value string) {
	b.t.Helper()
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: feature, Value: value}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
		b.t.Fatal(err)
	}
}

// Eval returns the value of JavaScript, once it has one if it is a promise.
func Eval[T any](b *Browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return value
}

// Text returns the text of every element that matches a selector, a line each.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return Eval[string](b, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent).join('\\n')", selector))
}

// Until waits for a JavaScript condition.
func (b *Browser) Until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); !Eval[bool](b, "Boolean("+condition+")"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s; the page says:\n%s", condition, Eval[string](b, "document.body.innerText"))
		}
	}
}

// Shows waits until an element that matches a selector has the text in it.
func (b *Browser) Shows(selector, text string) {
	b.t.Helper()
	b.Until(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))", selector, text))
}

// Click clicks with the mouse on the first element that matches a selector.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.Until(fmt.Sprintf("document.querySelector(%q)", selector))
	b.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Press types keys.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	b.Do(chromedp.KeyEvent(keys))
}
