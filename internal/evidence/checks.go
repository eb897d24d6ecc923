// Package evidence judges what a client says of its surroundings. [State.Hash]
// sums up a terminal or a desktop before a call, and [Evidence.Failure] evaluates
// a rule's require_verification after it. Nothing here looks at a disk or a page.
package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clawguard/clawguard/internal/policy"
)

// Evidence is what came of an action. A nil field was not collected.
type Evidence struct {
	URL      *string `json:"url"`
	Text     *string `json:"text"`
	ExitCode *int64  `json:"exit_code"`
	// Elements and Files are keyed as the checks spell them.
	Elements map[string]Element `json:"elements"`
	Files    map[string]File    `json:"files"`
}

// Element is what a selector matches.
type Element struct {
	Count *uint32 `json:"count"`
	// Text is that of all the matches.
	Text *string `json:"text"`
}

// File is what is at a path.
type File struct {
	Exists *bool   `json:"exists"`
	SHA256 *string `json:"sha256"`
}

// Needs tells a client which evidence to collect.
type Needs struct {
	URL       bool     `json:"url,omitzero"`
	Selectors []string `json:"selectors,omitzero"`
	Text      bool     `json:"text,omitzero"`
	ExitCode  bool     `json:"exit_code,omitzero"`
	Files     []string `json:"files,omitzero"`
}

// NeedsOf returns what the checks look at, or nil if there are none.
func NeedsOf(checks policy.Checks) *Needs {
	if len(checks) == 0 {
		return nil
	}
	var needs Needs
	for _, check := range checks {
		switch subject, _, _ := strings.Cut(check.Kind, "_"); subject {
		case "url":
			needs.URL = true
		case "text":
			needs.Text = true
		case "exit":
			needs.ExitCode = true
		case "element":
			needs.Selectors = append(needs.Selectors, check.Of)
		case "file":
			needs.Files = append(needs.Files, check.Of)
		}
	}
	slices.Sort(needs.Selectors)
	slices.Sort(needs.Files)
	needs.Selectors, needs.Files = slices.Compact(needs.Selectors), slices.Compact(needs.Files)
	return &needs
}

// Failure describes the first check that does not pass, or returns nil. It quotes no evidence.
func (e *Evidence) Failure(checks policy.Checks) error {
	for _, check := range checks {
		if passes, known := e.evaluate(check); !known {
			return fmt.Errorf("there is no evidence for the check %s", check)
		} else if !passes {
			return fmt.Errorf("the check %s failed", check)
		}
	}
	return nil
}

func (e *Evidence) evaluate(check policy.Check) (passes, known bool) {
	element, file := e.Elements[check.Of], e.Files[check.Of]
	contains := func(text string) bool { return strings.Contains(text, check.Want) }
	switch check.Kind {
	case "url_contains":
		return test(e.URL, contains)
	case "url_matches":
		pattern, err := regexp.Compile(check.Want)
		return test(e.URL, func(url string) bool { return err == nil && pattern.MatchString(url) })
	case "text_contains":
		return test(e.Text, contains)
	case "text_not_contains":
		return test(e.Text, func(text string) bool { return !contains(text) })
	case "exit_code":
		return test(e.ExitCode, func(code int64) bool { return strconv.FormatInt(code, 10) == check.Want })
	case "element_exists":
		return test(element.Count, func(n uint32) bool { return n > 0 })
	case "element_not_exists":
		return test(element.Count, func(n uint32) bool { return n == 0 })
	case "element_count":
		return test(element.Count, func(n uint32) bool { return strconv.FormatUint(uint64(n), 10) == check.Want })
	case "element_text_contains":
		return test(element.Count, func(n uint32) bool { return n > 0 && element.Text != nil && contains(*element.Text) })
	case "file_exists":
		return test(file.Exists, func(exists bool) bool { return exists })
	case "file_not_exists":
		return test(file.Exists, func(exists bool) bool { return !exists })
	case "file_sha256":
		return test(file.Exists, func(exists bool) bool {
			return exists && file.SHA256 != nil && strings.EqualFold(*file.SHA256, check.Want)
		})
	}
	return false, false // a newer replica issued it
}

func test[T any](value *T, holds func(T) bool) (passes, known bool) {
	return value != nil && holds(*value), value != nil
}
