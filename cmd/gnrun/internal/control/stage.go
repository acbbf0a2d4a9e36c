package control

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"gnrun/internal/diag"
	"gnrun/ndp"
)

// early is the share of a stage by which a measurement may come before its start.
const early = 0.05

func (s *Session) stageOf(r row) (int, error) {
	finite := s.problem.Stages > 0
	s.counting = !r.has("stage") && !(finite && r.has("time"))
	switch {
	case s.counting && finite && s.lost:
		return 0, diag.Errorf(r.pos(), "the stage of this row is in doubt after a faulty one").Remedy("give each row its stage")
	case s.counting:
		return s.next, nil
	case !r.has("stage"):
		return s.stageAtTime(r)
	}
	x, err := number(r, "stage")
	if err != nil {
		return 0, err
	}
	if x != math.Floor(x) || x < 0 || x > math.MaxInt32 {
		return 0, diag.Errorf(r.pos(), "got %v for stage, want a whole number from 0", x)
	}
	// Beside a stage, a time that is no time of the run is that of some other clock.
	if finite && s.problem.Step > 0 && r.has("time") {
		if timed, err := s.stageAtTime(r); err == nil && timed != int(x) {
			return 0, diag.Errorf(r.pos(), "this row gives stage %v, but its time is in stage %d", x, timed).Remedy("stages count from 0; give only one of the two")
		}
	}
	return int(x), nil
}

func (s *Session) stageAtTime(r row) (int, error) {
	x, err := number(r, "time")
	if err != nil {
		return 0, err
	}
	step := s.problem.Step
	if step == 0 {
		step = 1
	}
	stage := math.Floor(x/step + early)
	if stage < 0 || stage > float64(s.problem.Stages) {
		return 0, diag.Errorf(r.pos(), "got %v for time, want 0 to %.6g", x, step*float64(s.problem.Stages))
	}
	return int(stage), nil
}

var (
	// word matches the parts of "Elapsed time", "t_h" and "batchAge", and the whole of "pH".
	word = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+(\p{Lu}\b)?|\p{Lu}+`)
	// timeWord matches a word for a time or a count of stages, in English or a few other languages.
	timeWord = regexp.MustCompile(`^(t|k|n|i|ts|eft|tau|τ|age|tick|idx|index|iter(ation)?|(stage|step|period|interval|sample|cycle)s?|when|epoch|` +
		`h|hrs?|(hour|min|minute|sec|second|day|week|month|year)s?|temps|tempo|heures?|horas?|tijd|tid|czas|čas|etapa|étape|stufe|schritt|час|этап|етап|шаг)$|` +
		`^time|time$|stamp|elapsed|duration|clock|^dat[eu]|zeit|stunde|tiempo|врем|时间|時間|시간`)
	// timeUnit matches the end of a heading such as "EFT (h)".
	timeUnit = regexp.MustCompile(`[(\[]\s*(ms|s|sec|min|h|hr|hours?|d|days?)\s*[)\]]$`)
	inUnits  = regexp.MustCompile(`[(\[].*`)
)

// checkUntimed is for rows with no stage or time, which are counted as stages. That would be wrong if
// one of their other columns or keys was meant to say when they were measured.
func checkUntimed(p *ndp.Problem, at diag.Pos, kind string, others []string) error {
	if p.Stages == 0 {
		return nil
	}
	for _, name := range others {
		isControl := func(c ndp.Control) bool { return slices.Contains(spellings(c.Name, c.Unit), name) }
		if !slices.ContainsFunc(p.Controls, isControl) && meansTime(name) {
			return diag.Errorf(at, "the %s %q may say when the state was measured", kind, name).
				Remedy("name it stage (from 0) or time (in the problem's unit), or add one of those")
		}
	}
	return nil
}

func meansTime(name string) bool {
	return timeUnit.MatchString(name) || slices.ContainsFunc(word.FindAllString(inUnits.ReplaceAllString(name, ""), -1), func(w string) bool {
		w = strings.ToLower(w)
		return timeWord.MatchString(w) || diag.Nearest(w, []string{"stage", "time"}) != ""
	})
}
