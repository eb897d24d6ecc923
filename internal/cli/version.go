package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// buildVersion is the tag or the commit that the Go toolchain stamped on this binary.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Say which build this is",
		Example: "  clawguard version",
		Args:    arguments(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			version, system := cmd.Root().Version, runtime.GOOS+"/"+runtime.GOARCH
			a.resultf(map[string]string{"version": version, "go": runtime.Version(), "system": system}, "clawguard %s, built with %s for %s", version, runtime.Version(), system)
		},
	}
}
