package anchor

import (
	"errors"
	"fmt"
	"math/big"
	"os"
	"time"

	"github.com/ethereum/go-ethereum/params"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/durable"
)

// ErrCapped means that today's allowance is spent, and that records wait on disk.
var ErrCapped = errors.New("the daily cap on shipping the audit log is reached")

// spending is the content of anchors/spending.json: what the home has spent, or
// reserved, on one UTC day.
type spending struct {
	Day     string  `json:"day"`
	Coin    float64 `json:"coin"`
	Batches int64   `json:"batches"`
	Bytes   int64   `json:"bytes"`
}

// budget counts spending durably, so that it binds all of a home's guards. Its
// user holds the shipping lock.
type budget struct {
	settings *config.Settings
	capped   bool
}

// reserve adds to today's count before the cost is incurred, and returns the day.
func (b budget) reserve(cost spending) (day string, err error) {
	spent, err := b.read()
	if err != nil {
		return "", err
	}
	switch today := time.Now().UTC().Format(time.DateOnly); {
	case spent.Day < today:
		spent = spending{Day: today}
	case spent.Day > today:
		// The clock went back. That refills nothing, and the count ends with this day.
		spent.Day = today
		if err := durable.WriteJSON(b.path(), format, spent); err != nil {
			return "", err
		}
	}
	spent.Coin, spent.Batches, spent.Bytes = spent.Coin+cost.Coin, spent.Batches+cost.Batches, spent.Bytes+cost.Bytes
	switch caps := b.settings.Audit; {
	case !b.capped:
	case cost.Coin > 0 && spent.Coin > caps.DailyCoin:
		return "", b.exceeded("daily_coin", caps.DailyCoin)
	case cost.Batches > 0 && spent.Batches > caps.DailyBatches:
		return "", b.exceeded("daily_batches", caps.DailyBatches)
	case cost.Bytes > 0 && spent.Bytes > caps.DailyBytes:
		return "", b.exceeded("daily_bytes", caps.DailyBytes)
	}
	return spent.Day, durable.WriteJSON(b.path(), format, spent)
}

// reserveCoin is a chain.Sender's Budget. Until a transaction's outcome is
// seen, the most that it could have cost stays counted.
func (b budget) reserveCoin(most *big.Int) (settle func(spent *big.Int) error, err error) {
	day, err := b.reserve(spending{Coin: inCoins(most)})
	if err != nil {
		return nil, err
	}
	return func(cost *big.Int) error {
		spent, err := b.read()
		if err != nil || spent.Day != day || cost.Cmp(most) >= 0 {
			return err
		}
		spent.Coin = max(0, spent.Coin-(inCoins(most)-inCoins(cost)))
		return durable.WriteJSON(b.path(), format, spent)
	}, nil
}

func (b budget) path() string { return b.settings.Home.Path("anchors", "spending.json") }

func (b budget) read() (spent spending, _ error) {
	if err := durable.ReadJSON(b.path(), format, &spent); err != nil && !errors.Is(err, os.ErrNotExist) {
		return spent, durable.IfDamaged(err, "delete the file to start the count again")
	}
	return spent, nil
}

func (b budget) exceeded(setting string, limit any) error {
	return fmt.Errorf("%w (audit.%s is %v): records wait on disk until 00:00 UTC; run `clawguard audit sync`, or raise it in %s",
		ErrCapped, setting, limit, b.settings.Home.ConfigFile())
}

func inCoins(wei *big.Int) float64 {
	amount, _ := wei.Float64()
	return amount / params.Ether
}
