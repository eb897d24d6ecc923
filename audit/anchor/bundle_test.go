package anchor

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/audit"
	"github.com/clawguard/clawguard/internal/devnet"
)

func TestABundleVerifiesThoughTheLogGrowsMeanwhile(t *testing.T) {
	owner := devnet.OpenHome(t, t.TempDir(), nil)
	log := audit.Open(owner.Settings.Home.AuditDir())
	shipper := NewShipper(log, owner, owner.Settings)
	add(t, log, "first")
	mustSync(t, shipper)

	done := make(chan struct{})
	go func() {
		defer close(done)
		for range 20 {
			assert.NoError(t, log.Append(audit.Event{Tool: "more"}))
			_, err := shipper.Sync(t.Context())
			assert.NoError(t, err)
		}
	}()
	defer func() { <-done }()
	for last := false; !last; {
		select {
		case <-done:
			last = true
		default:
		}
		dir := filepath.Join(t.TempDir(), "bundle")
		records, err := Bundle(t.Context(), owner.Settings, dir)
		require.NoError(t, err)
		auditor := devnet.OpenHome(t, dir, nil)
		report, err := Local{Log: audit.Open(auditor.Settings.Home.AuditDir()), Network: auditor, Home: auditor.Settings.Home}.Verify(t.Context())
		require.NoError(t, err)
		assert.Equal(t, records, report.Records)
		stored, err := Remote{Network: auditor, Log: report.Log}.Verify(t.Context())
		require.NoError(t, err)
		assert.Equal(t, report.Anchored, stored.Records)
		if last {
			assert.EqualValues(t, 21, report.Anchored)
		}
	}
}
