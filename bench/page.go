package main

import (
	"fmt"
	"os"
	"strings"
)

const (
	pagePath = "../docs/performance.md"
	// A section's tables stand between these two in the page.
	startMark, endMark = "<!-- bench: %s -->\n\n", "<!-- end -->\n"
)

// withTables returns the page with new tables for one section.
func withTables(page, title, tables string) (string, error) {
	start := fmt.Sprintf(startMark, title)
	before, rest, _ := strings.Cut(page, start)
	old, after, found := strings.Cut(rest, endMark)
	if !found || strings.Contains(old, "<!--") {
		return "", fmt.Errorf("%s needs %q, and then %q", pagePath, start, endMark)
	}
	return before + start + tables + endMark + after, nil
}

func writeTables(title, tables string) error {
	old, err := os.ReadFile(pagePath)
	if err != nil {
		return err
	}
	page, err := withTables(string(old), title, tables)
	if err != nil {
		return err
	}
	return os.WriteFile(pagePath, []byte(page), 0o600)
}
