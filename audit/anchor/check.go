package anchor

import (
	"context"
	"slices"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/config"
)

// maxChecked is the number of records in the largest log that [Check] reads whole.
const maxChecked = 100_000

// Check returns an error for each file of a home's log that cannot be used. It asks
// no network, and reports whether it read every record, as it does up to 100,000.
func Check(ctx context.Context, settings *config.Settings) (faults []error, whole bool) {
	log := audit.Open(settings.Home.AuditDir())
	size, err := log.Size()
	whole = size <= maxChecked
	if whole {
		_, err = log.Verify(ctx)
	}
	_, unsaved := anchoredLogs(settings.Home)
	_, uncounted := budget{settings: settings}.read()
	_, unlisted := shipments(log.Dir())
	faults = []error{err, unlisted, unsaved, uncounted}
	return slices.DeleteFunc(faults, func(err error) bool { return err == nil }), whole
}
