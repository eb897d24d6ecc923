package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"

	"github.com/clawguard/clawguard/chain"
)

const (
	pageSize    = 50
	maxServices = 2000
	// noAccount starts the revert data for an account that was never opened.
	noAccount = "\x08\xca\x03\xac"
)

const serviceFields = `"components":[
	{"name":"provider","type":"address"},{"name":"serviceType","type":"string"},{"name":"URL","type":"string"},
	{"name":"inputPrice","type":"uint256"},{"name":"outputPrice","type":"uint256"},{"name":"updatedAt","type":"uint256"},
	{"name":"model","type":"string"},{"name":"verifiability","type":"string"},{"name":"additionalInfo","type":"string"},
	{"name":"signer","type":"address"},{"name":"acknowledged","type":"bool"}]`

// inferenceABI holds the functions of 0G's inference contract that are read.
const inferenceABI = `[
{"type":"function","name":"getService","inputs":[{"type":"address"}],"outputs":[{"type":"tuple",` + serviceFields + `}]},
{"type":"function","name":"getAllServices","inputs":[{"type":"uint256"},{"type":"uint256"}],
	"outputs":[{"type":"tuple[]",` + serviceFields + `},{"type":"uint256"}]},
{"type":"function","name":"getAccount","inputs":[{"type":"address"},{"type":"address"}],"outputs":[{"type":"tuple","components":[
	{"name":"user","type":"address"},{"name":"provider","type":"address"},{"name":"nonce","type":"uint256"},
	{"name":"balance","type":"uint256"},{"name":"pendingRefund","type":"uint256"},
	{"name":"refunds","type":"tuple[]","components":[{"name":"index","type":"uint256"},{"name":"amount","type":"uint256"},
		{"name":"createdAt","type":"uint256"},{"name":"processed","type":"bool"}]},
	{"name":"additionalInfo","type":"string"},{"name":"acknowledged","type":"bool"},{"name":"validRefundsLength","type":"uint256"},
	{"name":"generation","type":"uint256"},{"name":"revokedBitmap","type":"uint256"}]}]}]`

// Chain is the part of [chain.Client] that a [Market] needs. It only reads.
type Chain interface {
	ID(ctx context.Context) (uint64, error)
	Call(ctx context.Context, call chain.Call) ([]byte, error)
}

// Market is 0G's inference contract, which lists providers and their users' accounts.
type Market struct {
	Chain    Chain
	Contract common.Address
}

// Choice narrows the services that [Direct] may use. A zero field allows any.
type Choice struct {
	Provider common.Address
	Model    string
}

// service is a provider's record. The fields are in the contract's order.
type service struct {
	Provider                             common.Address
	ServiceType, URL                     string
	InputPrice, OutputPrice, UpdatedAt   *big.Int
	Model, Verifiability, AdditionalInfo string
	Signer                               common.Address
	Acknowledged                         bool
}

// account is a user's funds with one provider. The fields are in the contract's order.
type account struct {
	User, Provider                                common.Address
	Nonce, Balance, PendingRefund                 *big.Int
	Refunds                                       []refund
	AdditionalInfo                                string
	Acknowledged                                  bool
	ValidRefundsLength, Generation, RevokedBitmap *big.Int
}

type refund struct {
	Index, Amount, CreatedAt *big.Int
	Processed                bool
}

// serviceInfo is the JSON in a service's AdditionalInfo.
type serviceInfo struct {
	ProviderType, TargetTeeAddress string
	TargetSeparated                bool
}

func (s *service) info() (info serviceInfo, err error) {
	err = json.Unmarshal([]byte(cmp.Or(s.AdditionalInfo, "{}")), &info)
	return info, err
}

// sealed returns an error unless the service says that its model runs in an enclave.
func (s *service) sealed() error {
	var why string
	switch info, err := s.info(); {
	case s.ServiceType != "chatbot":
		why = fmt.Sprintf("its type is %.40q, not chatbot", s.ServiceType)
	case s.Verifiability != "TeeML":
		why = fmt.Sprintf("its verifiability is %.40q, not TeeML", s.Verifiability)
	case !s.Acknowledged:
		why = "the contract's owner has not acknowledged its signer"
	case err != nil:
		why = "its additionalInfo cannot be read"
	case info.ProviderType != "" && !strings.EqualFold(info.ProviderType, "decentralized"):
		why = fmt.Sprintf("it is of the kind %.40q, which relays to an outside vendor", info.ProviderType)
	case info.TargetSeparated && (!common.IsHexAddress(info.TargetTeeAddress) || s.signer() == common.Address{}):
		why = "its model runs apart from it, and it names no enclave for that"
	default:
		return nil
	}
	return fmt.Errorf("provider %s offers no sealed inference: %s", s.Provider, why)
}

// signer returns who signs the answers of a sealed service.
func (s *service) signer() common.Address {
	if info, _ := s.info(); info.TargetSeparated {
		return common.HexToAddress(info.TargetTeeAddress)
	}
	return s.Signer
}

// read calls a function of the contract, and returns its first result.
func read[T any](ctx context.Context, m *Market, function string, args ...any) (*T, error) {
	contract, err := abi.JSON(strings.NewReader(inferenceABI))
	if err != nil {
		return nil, err
	}
	data, err := contract.Pack(function, args...)
	if err != nil {
		return nil, err
	}
	if data, err = m.Chain.Call(ctx, chain.Call{To: m.Contract, Data: data}); err != nil {
		return nil, fmt.Errorf("%s on the inference contract: %w", function, err)
	}
	results, err := contract.Unpack(function, data)
	if err != nil {
		return nil, fmt.Errorf("%s does not answer %s as 0G's inference contract does; check ZG_COMPUTE_INFERENCE", m.Contract, function)
	}
	return abi.ConvertType(results[0], new(T)).(*T), nil
}

func (m *Market) service(ctx context.Context, provider common.Address) (*service, error) {
	offer, err := read[service](ctx, m, "getService", provider)
	if _, reverted := errors.AsType[*chain.RevertError](err); reverted {
		return nil, fmt.Errorf("provider %s has no service on this network: %w", provider, err)
	}
	return offer, err
}

// offers returns the sealed services of one provider, or of all.
func (m *Market) offers(ctx context.Context, provider common.Address) ([]service, error) {
	if provider != (common.Address{}) {
		offer, err := m.service(ctx, provider)
		if err != nil {
			return nil, err
		}
		return []service{*offer}, offer.sealed()
	}
	var all []service
	for offset := int64(0); offset < maxServices && offset == int64(len(all)); offset += pageSize {
		page, err := read[[]service](ctx, m, "getAllServices", big.NewInt(offset), big.NewInt(pageSize))
		if err != nil {
			return nil, err
		}
		all = append(all, *page...)
	}
	return slices.DeleteFunc(all, func(s service) bool { return s.sealed() != nil }), nil
}

// choose returns the first wanted service with which the user has funds.
func (m *Market) choose(ctx context.Context, want Choice, user common.Address) (*service, *account, error) {
	offers, err := m.offers(ctx, want.Provider)
	if err != nil {
		return nil, nil, err
	}
	var models, lacks []string
	for _, offer := range offers {
		models = append(models, offer.Model)
		if want.Model != "" && want.Model != offer.Model {
			continue
		}
		funds, err := read[account](ctx, m, "getAccount", user, offer.Provider)
		revert, reverted := errors.AsType[*chain.RevertError](err)
		switch {
		case reverted && bytes.HasPrefix(revert.Data, []byte(noAccount)):
			lacks = append(lacks, "no account with "+offer.Provider.Hex())
		case err != nil:
			return nil, nil, err
		case funds.Balance.Cmp(funds.PendingRefund) <= 0:
			lacks = append(lacks, "no balance with "+offer.Provider.Hex())
		case !funds.Acknowledged:
			lacks = append(lacks, "not acknowledged the signer of "+offer.Provider.Hex())
		default:
			return &offer, funds, nil
		}
	}
	switch {
	case len(models) == 0:
		return nil, nil, errors.New("no provider on this network offers sealed inference; try another --network, or give --model-url URL")
	case len(lacks) == 0:
		return nil, nil, fmt.Errorf("the model %q is not on offer; choose from %s", want.Model, some(models))
	}
	return nil, nil, fmt.Errorf("%s has %s; ClawGuard moves no funds, so use 0G's compute tools to open a ledger (3 0G or more) and transfer 1 0G or more to a provider",
		user, strings.Join(lacks[:min(len(lacks), 5)], ", "))
}

// connect returns a service's API. Anyone can register a URL, so it must be
// public, unless the chain is a development one.
func (m *Market) connect(ctx context.Context, offer *service) (*server, error) {
	id, err := m.Chain.ID(ctx)
	if err != nil {
		return nil, err
	}
	s, err := newServer(offer.URL, !chain.IsDevelopment(id))
	if err != nil {
		return nil, fmt.Errorf("the URL of provider %s: %w", offer.Provider, err)
	}
	s.base = s.base.JoinPath("v1/proxy")
	return s, nil
}
