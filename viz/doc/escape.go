package doc

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// The font encodings that pdflatex needs beside its own.
const (
	latin    = "T1"
	greek    = "LGR"
	cyrillic = "T2A"
)

// encoding returns the one that has a character, or "".
func encoding(r rune) string {
	switch {
	case r >= 'À' && r <= 'ž' && !strings.ContainsRune("×÷ĦħĸĿŀŉŦŧ", r), strings.ContainsRune("«»„‚‹›", r):
		return latin
	case r >= 'Ά' && r <= 'ώ' && unicode.IsLetter(r):
		return greek
	case r >= 'Ѐ' && r <= 'џ', strings.ContainsRune("ҐґҒғҚқҢңҮүҰұҺһӘәӨө", r):
		return cyrillic
	}
	return ""
}

// table reads pairs of a character and its spelling.
func table(pairs string) map[rune]string {
	spellings := map[rune]string{}
	for pair := range slices.Chunk(strings.Fields(pairs), 2) {
		spellings[[]rune(pair[0])[0]] = pair[1]
	}
	return spellings
}

var (
	greekLetters = table(`α \alpha β \beta γ \gamma δ \delta ε \varepsilon ζ \zeta η \eta θ \theta ι \iota κ \kappa λ \lambda
		μ \mu ν \nu ξ \xi ο o π \pi ρ \rho σ \sigma τ \tau υ \upsilon φ \varphi χ \chi ψ \psi ω \omega
		Γ \Gamma Δ \Delta Θ \Theta Λ \Lambda Ξ \Xi Π \Pi Σ \Sigma Φ \Phi Ψ \Psi Ω \Omega`)
	mathSigns = table(`⟨ \langle ⟩ \rangle ∧ \wedge ∨ \vee ¬ \neg ≤ \leq ≥ \geq ≠ \neq ≈ \approx ≡ \equiv × \times ÷ \div − - ± \pm
		· \cdot ∞ \infty → \rightarrow ← \leftarrow ↔ \leftrightarrow ⇒ \Rightarrow ⇔ \Leftrightarrow ∈ \in ∉ \notin ⊂ \subset ⊆ \subseteq
		∪ \cup ∩ \cap ∅ \emptyset ∀ \forall ∃ \exists ∑ \Sigma ∏ \Pi √ \surd ∫ \smallint ∂ \partial ∇ \nabla ′ ' ° ^\circ µ \mu • \bullet ‖ \|
		₀ _0 ₁ _1 ₂ _2 ₃ _3 ₄ _4 ₅ _5 ₆ _6 ₇ _7 ₈ _8 ₉ _9 ⁰ ^0 ¹ ^1 ² ^2 ³ ^3 ⁴ ^4 ⁵ ^5 ⁶ ^6 ⁷ ^7 ⁸ ^8 ⁹ ^9 ⁻ ^- ⁺ ^+`)
	textSigns = table(`\ \textbackslash{} { \{ } \} $ \$ & \& # \# % \% _ \_ ^ \textasciicircum{} ~ \textasciitilde{}
		< \textless{} > \textgreater{} | \textbar{} [ {[} ] {]} ` + "`" + ` \texttt{\char18}
		“ \textquotedblleft{} ” \textquotedblright{} ‘ \textquoteleft{} ’ \textquoteright{} – \textendash{} — \textemdash{} … \dots{}
		§ \S{} © \copyright{} £ \pounds{} € \texteuro{} № \textnumero{} ¿ \textquestiondown{} ¡ \textexclamdown{} ␣ \textvisiblespace{}`)
	// The typewriter font has its own glyph for each of these.
	codeSigns = table(`\ \char92{} { \char123{} } \char125{} _ \char95{} ^ \char94{} ~ \char126{} $ \char36{} < < > > | | ' \char13{}`)
)

// mathLetter spells a name of one Latin or Greek letter for a formula, or returns "".
func mathLetter(text string) string {
	switch runes := []rune(text); {
	case len(runes) != 1:
		return ""
	case runes[0] < unicode.MaxASCII && unicode.IsLetter(runes[0]):
		return text
	default:
		return greekLetters[runes[0]]
	}
}

// escape spells text so that pdflatex prints it. A character that none of its fonts has is
// printed as its code point.
func (l *latex) escape(text string, inCode bool) string {
	const longestWord, longestLine = 24, 90
	var b strings.Builder
	runes := []rune(norm.NFC.String(text))
	word, lineStart := 0, 0
	for i := 0; i < len(runes); i++ {
		r, end := runes[i], i+1
		for encoding(r) != "" && end < len(runes) && end-i < longestWord && encoding(runes[end]) == encoding(r) {
			end++
		}
		switch spelling := textSigns[r]; {
		case r == ' ' && b.Len()-lineStart > longestLine:
			b.WriteByte('\n')
			lineStart = b.Len()
		case end == i+1 && greekLetters[r] != "":
			b.WriteString("$" + greekLetters[r] + "$")
		case encoding(r) != "":
			if !slices.Contains(l.encodings, encoding(r)) {
				l.encodings = append(l.encodings, encoding(r))
			}
			fmt.Fprintf(&b, `\gnscript{%s}{%s}`, encoding(r), string(runes[i:end]))
		case mathSigns[r] != "":
			b.WriteString("${" + mathSigns[r] + "}$")
		case inCode && codeSigns[r] != "":
			b.WriteString(codeSigns[r])
		case !inCode && r == '"' && (i == 0 || strings.ContainsRune(" ([", runes[i-1])) && end < len(runes):
			b.WriteString(textSigns['“'])
		case !inCode && r == '"':
			b.WriteString(textSigns['”'])
		case spelling != "":
			b.WriteString(spelling)
		case r > unicode.MaxASCII:
			fmt.Fprintf(&b, `{[U+%04X]}`, r)
		case (r == '-' || r == '\'') && end < len(runes) && runes[end] == r: // no dash or quotation mark
			b.WriteString(string(r) + `\kern0pt{}`)
		default:
			b.WriteRune(r)
		}
		word += end - i
		if r == ' ' {
			word = 0
		} else if word >= 2*longestWord || word >= longestWord && unicode.IsPunct(r) {
			b.WriteString("\\gnbreak%\n{}")
			word = 0
		}
		i = end - 1
	}
	return b.String()
}
