package browsertest

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

type chromium struct{ ctx context.Context }

func startChromium(b *Browser, path string) (driver, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // as root it does not start otherwise
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			b.fault("exception: " + (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
		case *runtime.EventConsoleAPICalled:
			b.fault(fmt.Sprintf("console.%s was called", e.Type))
		case *log.EventEntryAdded:
			b.fault("console: " + e.Entry.Text)
		case *network.EventRequestWillBeSent:
			b.requested(e.Request.URL)
		}
	}))
	b.t.Cleanup(func() {
		chromedp.Cancel(ctx)
		quit()
		stop()
	})
	return chromium{ctx}, chromedp.Do(ctx)
}

func (c chromium) navigate(url string) error { return chromedp.Do(c.ctx, chromedp.Navigate(url)) }
func (c chromium) press(keys string) error   { return chromedp.Do(c.ctx, chromedp.KeyEvent(keys)) }

func (c chromium) evaluate(script string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
}

func (c chromium) mouse(x, y float64, down bool) error {
	kind := input.DispatchMouseEventTypeMouseReleased
	if down {
		kind = input.DispatchMouseEventTypeMousePressed
	}
	return chromedp.Do(c.ctx, chromedp.MouseEvent(kind, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func (c chromium) resize(width, height int) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c chromium) screenshot() ([]byte, error) {
	return chromedp.Run(c.ctx, chromedp.CaptureScreenshot())
}

// Do runs actions in Chromium, which must succeed.
func (b *Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.must(chromedp.Do(b.driver.(chromium).ctx, actions...))
}

// Prefer sets a media feature in Chromium, such as prefers-color-scheme.
func (b *Browser) Prefer(feature, value string) {
	b.t.Helper()
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: feature, Value: value}}}
	_, err := chromedp.Call(b.driver.(chromium).ctx, emulation.SetEmulatedMedia, media)
	b.must(err)
}
