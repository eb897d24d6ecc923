package session

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/clawguard/clawguard/internal/grants"
)

// Where a host cannot ask, a question gets a short code, by which the owner says yes.
// The code only names the question. It is no secret, as the agent is told it.

const (
	// AnswerLife is how long a code can be answered, and then how long the yes waits for the call to be made again.
	AnswerLife = time.Hour
	// maxCodes is how many such questions a session keeps. Each call reads them all.
	maxCodes = 16

	// A code starts with a digit, so that no word is one. It has no characters that look alike.
	codeLength  = 4
	codeDigits  = "23456789"
	codeLetters = codeDigits + "ABCDEFGHJKMNPQRSTUVWXYZ"
)

// ByCode is what is kept of a question that the host has not put to the owner.
type ByCode struct {
	// Code and Question are empty once the owner has said yes.
	Code     string `json:"code,omitempty"`
	Question string `json:"question,omitempty"`
	// Parts are the digests of the things that it asks about.
	Parts []string  `json:"parts"`
	Until time.Time `json:"until"`
}

// IsCode reports whether a word, in any case, has the form of a code.
func IsCode(word string) bool {
	return len(word) == codeLength && '0' <= word[0] && word[0] <= '9'
}

func newCode() string {
	code := []byte{codeDigits[rand.IntN(len(codeDigits))]} //nolint:gosec // it is no secret
	for len(code) < codeLength {
		code = append(code, codeLetters[rand.IntN(len(codeLetters))]) //nolint:gosec // as above
	}
	return string(code)
}

// AskByCode is [Session.Ask] for a question that gets a code, which it returns. key
// stands for the call's actions. The same question about those keeps its code.
func (s *Session) AskByCode(key string, grant Grant, question string, parts []string) (code string) {
	for _, a := range s.Waiting() {
		if a.Key == key && slices.Equal(a.ByCode.Parts, parts) {
			code, question = a.ByCode.Code, a.ByCode.Question
		}
	}
	for code == "" {
		if next := newCode(); s.Question(next) == "" {
			code = next
		}
	}
	s.keep(Asked{key, grant, &ByCode{Code: code, Question: question, Parts: parts, Until: time.Now().UTC().Add(AnswerLife)}})
	if waiting := s.Waiting(); len(waiting) > maxCodes {
		s.Withdraw(waiting[0].Key)
	}
	return code
}

// Expire forgets the codes and the yeses whose time is up, or lies further ahead than it can since the clock was set back.
func (s *Session) Expire() {
	s.Asked = slices.DeleteFunc(s.Asked, func(a Asked) bool {
		return a.ByCode != nil && (time.Until(a.ByCode.Until) <= 0 || time.Until(a.ByCode.Until) > AnswerLife+time.Minute)
	})
}

// Waiting returns the questions that have a code and no answer, the oldest first.
func (s *Session) Waiting() (waiting []Asked) {
	s.Expire()
	for _, a := range s.Asked {
		if a.ByCode != nil && a.ByCode.Code != "" {
			waiting = append(waiting, a)
		}
	}
	return waiting
}

func (s *Session) waitingFor(code string) (Asked, bool) {
	for _, a := range s.Waiting() {
		if strings.EqualFold(a.ByCode.Code, code) {
			return a, true
		}
	}
	return Asked{}, false
}

// Question returns the one that waits under a code, or "".
func (s *Session) Question(code string) string {
	if a, ok := s.waitingFor(code); ok {
		return a.ByCode.Question
	}
	return ""
}

// Allow is [Session.Approve] for the question that waits under a code, if one does. The yes is then kept for [Session.TakeYes].
func (s *Session) Allow(code string) (remember []grants.Answer, ok bool) {
	a, ok := s.waitingFor(code)
	if !ok {
		return nil, false
	}
	remember = s.approve(a)
	s.keep(Asked{Key: a.Key, ByCode: &ByCode{Parts: a.ByCode.Parts, Until: time.Now().UTC().Add(AnswerLife)}})
	return remember, true
}

func (a Asked) isYes() bool { return a.ByCode != nil && a.ByCode.Code == "" }

// HoldsYes reports whether any yes waits for its call.
func (s *Session) HoldsYes() bool { return slices.ContainsFunc(s.Asked, Asked.isYes) }

// TakeYes uses up the yes to a call's actions, if there is one. It reports whether that covers all that the call is now asked about.
func (s *Session) TakeYes(key string, parts []string) (covers bool) {
	s.Expire()
	at := slices.IndexFunc(s.Asked, func(a Asked) bool { return a.Key == key && a.isYes() })
	if at < 0 {
		return false
	}
	asked := s.Asked[at].ByCode.Parts
	s.Withdraw(key)
	return !slices.ContainsFunc(parts, func(part string) bool { return !slices.Contains(asked, part) })
}
