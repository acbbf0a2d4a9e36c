// Package browsertest drives pages in Chromium and Firefox, for tests.
package browsertest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// A Browser is one tab. Its test fails if a page writes to the console, throws, or requests
// anything outside the address that it was opened at.
type Browser struct {
	t      testing.TB
	driver driver

	mu      sync.Mutex
	allowed []string
	faults  []string
}

// A driver is what differs between browsers.
type driver interface {
	navigate(url string) error
	// evaluate returns the value of an expression, once it has one, which is always a text.
	evaluate(script string) (string, error)
	mouse(x, y float64, down bool) error
	press(keys string) error
	resize(width, height int) error
	screenshot() ([]byte, error)
}

// Each runs a test in each browser.
func Each(t *testing.T, test func(t *testing.T, b *Browser)) {
	t.Run("chromium", func(t *testing.T) { test(t, Start(t)) })
	t.Run("firefox", func(t *testing.T) { test(t, start(t, startFirefox, "firefox-esr", "firefox")) })
}

// Start starts Chromium, or skips the test unless GNRUN_BROWSER_TESTS is set.
func Start(t testing.TB) *Browser {
	return start(t, startChromium, "chromium", "chromium-browser", "google-chrome")
}

func start(t testing.TB, launch func(b *Browser, path string) (driver, error), names ...string) *Browser {
	t.Helper()
	if os.Getenv("GNRUN_BROWSER_TESTS") == "" {
		t.Skip("set GNRUN_BROWSER_TESTS=1 to test in browsers")
	}
	b := &Browser{t: t}
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, fault := range b.faults {
			t.Error(fault)
		}
	})
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			b.driver, err = launch(b, path)
			b.must(err)
			b.Resize(1366, 768)
			return b
		}
	}
	t.Fatalf("GNRUN_BROWSER_TESTS is set, but %s is not on PATH", names[0])
	return nil
}

func (b *Browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *Browser) fault(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.faults = append(b.faults, text)
}

func (b *Browser) requested(url string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, prefix := range append(b.allowed, "data:") {
		if strings.HasPrefix(url, prefix) {
			return
		}
	}
	b.faults = append(b.faults, "request: "+url)
}

// Open loads a page.
func (b *Browser) Open(url string) {
	b.t.Helper()
	address, _, _ := strings.Cut(url, "#")
	b.mu.Lock()
	b.allowed = append(b.allowed, address)
	b.mu.Unlock()
	b.must(b.driver.navigate(url))
	b.Until(fmt.Sprintf("location.href.startsWith(%q) && document.readyState === 'complete'", address))
}

// Resize sets the size of the page, in CSS pixels.
func (b *Browser) Resize(width, height int) {
	b.t.Helper()
	b.must(b.driver.resize(width, height))
	b.Until(fmt.Sprintf("innerWidth === %d && innerHeight === %d", width, height))
}

// Screenshot returns what the page shows, as a PNG.
func (b *Browser) Screenshot() []byte {
	b.t.Helper()
	png, err := b.driver.screenshot()
	b.must(err)
	return png
}

// Eval returns the value of a JavaScript expression, once it has one if it is a promise.
func Eval[T any](b *Browser, script string) (value T) {
	b.t.Helper()
	text, err := b.driver.evaluate("Promise.resolve((" + script + ")).then(value => JSON.stringify(value) ?? 'null')")
	if err == nil {
		err = json.Unmarshal([]byte(text), &value)
	}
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
			b.t.Fatalf("waited in vain for %s; the page says:\n%s", condition, Eval[string](b, "document.body.innerText.replace(/\\s+/g, ' ')"))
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
	b.Hold(selector, func() {})
}

// Hold presses the mouse on the first element that matches a selector, and lets go after meanwhile.
func (b *Browser) Hold(selector string, meanwhile func()) {
	b.t.Helper()
	b.Until(fmt.Sprintf("document.querySelector(%q)?.getClientRects().length", selector))
	at := Eval[[2]float64](b, fmt.Sprintf(`(node => {
		node.scrollIntoView({block: 'nearest', inline: 'nearest'});
		const {x, y, width, height} = node.getBoundingClientRect();
		return [x + width / 2, y + height / 2];
	})(document.querySelector(%q))`, selector))
	b.must(b.driver.mouse(at[0], at[1], true))
	meanwhile()
	b.must(b.driver.mouse(at[0], at[1], false))
}

// Press types keys. Package kb of chromedp names those that are not letters.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	b.must(b.driver.press(keys))
}
