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

// withTables returns the page with new tables for one section. A section that has no mark in the page is left out of it.
func withTables(page, title, tables string) (string, error) {
	start := fmt.Sprintf(startMark, title)
	before, rest, marked := strings.Cut(page, start)
	if !marked {
		return page, nil
	}
	old, after, found := strings.Cut(rest, endMark)
	if !found || strings.Contains(old, "<!--") {
		return "", fmt.Errorf("%s needs %q after %q", pagePath, endMark, start)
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
