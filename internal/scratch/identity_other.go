//go:build !linux

package scratch

// No command runs in a sandbox here, so no file is a skill's own.

func fileIdentity(string) string { return "" }

func isPrivateFolder(string) bool { return false }
