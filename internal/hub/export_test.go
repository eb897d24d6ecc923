package hub

// Patterns returns that of each route.
func Patterns() (patterns []string) {
	for _, route := range routes {
		patterns = append(patterns, route.pattern)
	}
	return patterns
}
