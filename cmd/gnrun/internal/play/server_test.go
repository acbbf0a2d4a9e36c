package play

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gnrun/gn"
	"gnrun/internal/browsertest"
)

type server struct {
	t         *testing.T
	url, path string
}

func serve(t *testing.T, text string) server {
	listener, err := Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	if ip := listener.Addr().(*net.TCPAddr).IP; !ip.IsLoopback() {
		t.Fatalf("listening on %v", ip)
	}
	s := server{t, "http://" + listener.Addr().String() + "/", filepath.Join(t.TempDir(), "net.gn.yaml")}
	s.save(text)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() {
		done <- Serve(ctx, listener, Source{To: -1, Load: func() (*gn.Program, []string, error) {
			text, _ := os.ReadFile(s.path)
			program, err := compile(string(text))
			return program, []string{s.path}, err
		}})
	}()
	t.Cleanup(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return s
}

// save writes as editors do, by renaming.
func (s server) save(text string) {
	if err := errors.Join(os.WriteFile(s.path+"~", []byte(text), 0o600), os.Rename(s.path+"~", s.path)); err != nil {
		s.t.Fatal(err)
	}
}

var client = &http.Client{Timeout: time.Minute}

// after returns the first finished state that follows another.
func (s server) after(seen state) state {
	for {
		response, err := client.Get(s.url + "state?after=" + seen.Revision)
		if err != nil {
			s.t.Fatal(err)
		}
		err = json.NewDecoder(response.Body).Decode(&seen)
		response.Body.Close()
		if err != nil {
			s.t.Fatal(err)
		}
		if !seen.Running {
			return seen
		}
	}
}

func (s server) status(method, path, body, header, value string) int {
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	if header == "Host" {
		request.Host = value
	} else if header != "" {
		request.Header.Set(header, value)
	}
	response, err := client.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	response.Body.Close()
	return response.StatusCode
}

func yes(to state) string { return fmt.Sprintf(`{"revision": %q, "truth": true}`, to.Revision) }

func TestOtherOriginsAreRefused(t *testing.T) {
	s := serve(t, review)
	first := s.after(state{})
	own := strings.TrimSuffix(s.url, "/")
	port := own[strings.LastIndex(own, ":"):]
	for _, c := range [][2]string{
		{"Host", "example.test" + port}, {"Host", "localhost.example.test" + port}, {"Host", "127.0.0.1:1"},
		{"Origin", "http://example.test"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		for _, r := range [][2]string{{"GET", ""}, {"GET", "state"}, {"POST", "answer"}} {
			if got := s.status(r[0], r[1], yes(first), c[0], c[1]); got != http.StatusForbidden {
				t.Errorf("%v with %v: got %d", r, c, got)
			}
		}
	}
	for _, c := range [][2]string{{}, {"Host", "localhost" + port}, {"Origin", own}, {"Sec-Fetch-Site", "none"}} {
		if got := s.status("GET", "", "", c[0], c[1]); got != http.StatusOK {
			t.Errorf("%v: got %d", c, got)
		}
	}
	if got := s.status("GET", "net.gn.yaml", "", "", ""); got != http.StatusNotFound {
		t.Errorf("the net's file: got %d", got)
	}
}

func TestAnswersCountOnceAndOutliveAnEdit(t *testing.T) {
	s := serve(t, review)
	first := s.after(state{})
	for _, want := range []int{http.StatusOK, http.StatusConflict} {
		if got := s.status("POST", "answer", yes(first), "", ""); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
	second := s.after(first)
	s.save(strings.Replace(review, "like it", "praise it", 1))
	if got := s.after(second).Question; !strings.Contains(got, "the referees praise it (W2)") {
		t.Errorf("got the question %q", got)
	}
}

func TestEndlessNetStopsAtTheLastStepShown(t *testing.T) {
	program, err := compile(`{transitions: {Z: {matrix: {a: {a: true}}}}, tokens: [{place: a}]}`)
	if err != nil {
		t.Fatal(err)
	}
	steps := int64(1 << 60)
	got, err := newLive(Source{To: 50, Options: gn.RunOptions{Steps: &steps}}).play(context.Background(), program, nil)
	if err != nil || got.Trace == "" {
		t.Errorf("got error %v and %d bytes of trace", err, len(got.Trace))
	}
}

func TestLivePage(t *testing.T) {
	s := serve(t, strings.Replace(review, "read: W1", "read: Wl", 1))
	b := browsertest.Start(t)
	b.Prefer("prefers-reduced-motion", "reduce")
	b.Open(s.url)
	b.Shows("#errors", "net.gn.yaml:6:")

	s.save(review)
	b.Shows(".question", "is it true that the paper suits the journal (W1)?")
	b.Until("!document.getElementById('errors').textContent")
	b.Click(".answer")
	b.Shows(".question", "(W2)?")
	b.Press("n")
	b.Shows(".sentence", "α moves from read to rejected")

	b.Click(".redo")
	b.Shows(".question", "(W2)?")
	b.Press("y")
	b.Shows(".sentence", "α moves from read to printed")

	s.save("name: <i>Second</i> draft" + review)
	b.Shows("h1", "<i>Second</i> draft")
	b.Shows(".sentence", "α moves from read to printed")
	b.Open("about:blank") // before the server goes
}
