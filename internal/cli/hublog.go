package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clawguard/clawguard/internal/hubclient"
	"github.com/clawguard/clawguard/internal/teamview"
)

func (a *app) hubLog() *cobra.Command {
	return &cobra.Command{
		Use:   "log",
		Short: "Show who did what in the team",
		Long: `Show the team's history, oldest first. Each change was signed by the member who is
named, and its time is by their clock. If the hub gives no answer, show this home's copy.`,
		Example: "  clawguard hub log",
		Args:    arguments(0, 0),
		RunE: a.inTeam(func(ctx context.Context, self *hubclient.Member, _ []string) error {
			state, _, err := a.lookOrRecall(ctx, self)
			if err != nil {
				return err
			}
			rows := [][]string{{"CHANGE", "TIME", "BY", "WHAT"}}
			for _, entry := range teamview.Log(state) {
				if a.json {
					a.object(entry)
				}
				rows = append(rows, []string{fmt.Sprint(entry.Number), clockTime(entry.Time), entry.By, entry.Text})
			}
			if !a.json {
				a.columns(rows)
			}
			return nil
		}),
	}
}
