package drill

import "github.com/clawguard/clawguard/internal/drill/cell"

// ProgramsIn returns those of one executable, which acts as clawguard, its hook or OpenClaw by the name that it is started under.
func ProgramsIn(executable string) *Programs {
	const openclaw = "/opt/openclaw/openclaw"
	return &Programs{clawguard: executable, openclaw: []string{openclaw},
		mounts: []cell.Mount{{From: executable, To: guardPath}, {From: executable, To: guardPath + "-hook"}, {From: executable, To: openclaw}}}
}
