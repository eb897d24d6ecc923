package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A wallet's key looks like a hash or an address, so only the code round it tells
// them apart: the name that it is given, or the function that it is passed to.

// developmentKeys start the keys of anvil and Hardhat, which everyone has.
var developmentKeys = [...]string{
	"ac0974bec39a17e3", "59c6995e998f97a5", "5de4111afa1a4b94", "7c852118294e51e6", "47e179ec19748859",
	"8b3a350cf5c34c91", "92db14e403b83dfe", "4bbbf85ce3377467", "dbda1821b80551c9", "2a871d0798f97d79",
}

// keyPrefixes start private keys that say what they are.
var keyPrefixes = [...]string{"xprv", "yprv", "zprv", "suiprivkey1", "nsec1"}

// fillers are the types and conversions that may stand between a name and its value.
var fillers = [...]string{
	"str", "string", "hex", "hexstr", "bytes", "byte", "bytes32", "uint256", "uint8array", "hexbytes", "buffer", "b", "r", "static",
	"from", "fromhex", "hextobytes", "unhexlify", "bs58", "base58", "decode", "b58decode", "new", "or", "is", "final", "optional",
}

// Names are compared in lower case, without _ and -.
const (
	keyHolders = `wallet|signer|signing|deployer|deploy|owner|account|admin|operator|relayer|funder|faucet|treasury|sender|bot|eth|ethereum|evm|secret|priv|private`
	keyCalls   = `localwallet|fromkey|hextoecdsa|startbroadcast|fromphrase|frommnemonic|mnemonictoaccount`
)

var (
	keyName = lazyRegexp(`((` + keyHolders + `)(key|pk|secret)|mnemonic|(seed|recovery|secret)phrase|^(pkey|pk|sk|priv|secret|wif|keypair))s?(hex|raw|str|bytes|\d+|[a-z])?$` +
		`|^(` + keyCalls + `)$|priv(ate)?key`)
	// notKeyName is of what is made from a key, or is about one.
	notKeyName = lazyRegexp(`pub|hash|digest|sha\d|sum$|fingerprint|addr|id$`)
	// passedToKeyCall finds the variables that are used as keys, whatever they are called.
	passedToKeyCall = lazyRegexp(`(?:Wallet|SigningKey|[pP]rivateKeyToAccount|from_key|fromSecretKey|HexToECDSA)\(\s*(\w+)`)
	byteList        = lazyRegexp(`^\[\s*(\d{1,3}\s*,\s*){63}\d{1,3}[\s,]*\]`)
	seedPhrase      = lazyRegexp("^\\w*[\"'`]?\\s*[:=(]\\s*[\"'`]?((?:[a-z]{3,8} ){11,23}[a-z]{3,8})(?:[\"'`\r\n]|$)")
)

// minKeySize is the length of the shortest key, a Bitcoin key in Base58.
const minKeySize = 51

// findWalletKey returns where a wallet's key or seed phrase is in a file, or -1.
func findWalletKey(name string, data []byte) int {
	if text := bytes.TrimSpace(data); isKeyFile(name, text) {
		return 0
	}
	code := walletCode{data: data}
	for start, end := nextLongWord(data, 0); start >= 0; start, end = nextLongWord(data, end) {
		word := data[start:end]
		labelled := slices.ContainsFunc(keyPrefixes[:], func(prefix string) bool { return bytes.HasPrefix(word, []byte(prefix)) })
		if labelled && len(word) <= 112 && looksRandom(word, 63) || (isHexKey(word) || isBase58Key(word)) && code.namesKey(start) {
			return start
		}
	}
	if at := indexWhere(data, "[", func(at int) bool { return isByteKey(data[at:]) && code.namesKey(at) }); at >= 0 {
		return at
	}
	for _, marker := range [...]string{"monic", "MONIC", "hrase", "HRASE"} {
		if at := indexWhere(data, marker, code.isSeedPhrase); at >= 0 {
			return at
		}
	}
	return -1
}

// isKeyFile reports whether a file is nothing but a key, and is named like one.
func isKeyFile(name string, text []byte) bool {
	named := slices.ContainsFunc([]string{"key", "wallet", "secret", "deployer", "signer", ".pk", "id.json"}, func(word string) bool { return strings.Contains(name, word) })
	harmless := slices.ContainsFunc([]string{"pub", "sha", "hash", "sum", "addr"}, func(word string) bool { return strings.Contains(name, word) })
	return named && !harmless && (isHexKey(text) || isBase58Key(text) || isByteKey(text))
}

// nextLongWord returns the next run of at least minKeySize letters and digits, or -1.
// It looks from the run's far end, and so skips most of ordinary text.
func nextLongWord(data []byte, from int) (start, end int) {
	for start = from; start+minKeySize <= len(data); {
		end = start + minKeySize
		for end > start && isAlnum(rune(data[end-1])) {
			end--
		}
		if end > start {
			start = end
			continue
		}
		for end < len(data) && isAlnum(rune(data[end])) {
			end++
		}
		return start, end
	}
	return -1, -1
}

func isHexKey(text []byte) bool {
	if len(text) != 64 && len(text) != 66 {
		return false
	}
	text = bytes.TrimPrefix(bytes.ToLower(text), []byte("0x"))
	return len(text) == 64 && len(bytes.Trim(text, "0123456789abcdef")) == 0 && looksRandom(text, 64) &&
		!slices.Contains(developmentKeys[:], string(text[:16]))
}

// isBase58Key knows Bitcoin's and Solana's by their lengths.
func isBase58Key(text []byte) bool {
	return slices.Contains([]int{51, 52, 87, 88}, len(text)) && len(leadingRun(text)) == len(text) &&
		!bytes.ContainsAny(text, "0OIl+/") && looksRandom(text, len(text))
}

// isByteKey reports whether text starts with a list of 64 bytes, as Solana writes a key.
func isByteKey(text []byte) bool {
	text = text[:min(len(text), 1024)]
	end := bytes.IndexAny(text[min(len(text), 1):], "[]") + 2
	return end > 2*64 && byteList().Match(text[:end]) && looksRandom(text[:end], 100)
}

// walletCode is a file in which something has the shape of a key.
type walletCode struct {
	data []byte
	// usedAsKey holds the variables that are passed to a wallet. It is filled on first need.
	usedAsKey map[string]bool
}

// namesKey reports whether the code before a value says that it is a key.
func (c *walletCode) namesKey(at int) bool {
	before := string(c.data[max(0, at-160):at])
	name, gap := nameBefore(before)
	plain := plainName(name)
	if plain == "key" || plain == "phrase" { // as in "Private key: …"
		if first, space := nameBefore(before[:len(before)-len(gap)-len(name)]); space == " " || space == "." {
			plain = plainName(first) + plain
		}
	}
	quoted := strings.IndexAny(gap, `"'`) == 0
	switch {
	case strings.ContainsAny(gap, ";#}"), strings.Contains(gap, ",") && !quoted:
		return false // the name is of another statement or argument
	case strings.Contains(gap, "\n") && !strings.ContainsAny(gap[:strings.Index(gap, "\n")], "=:([|"):
		return false
	case plain == "wallet": // some chains' addresses have this shape
		return strings.HasPrefix(gap, "(") || strings.HasPrefix(gap, "::")
	case plain == "accounts": // Hardhat's settings
		return strings.HasPrefix(gap, ": [") && c.data[at] == '0'
	case (strings.HasSuffix(plain, "pk") || plain == "sk") && !bytes.HasPrefix(c.data[at:], []byte("0x")):
		return false // outside Ethereum, pk is as often a public key
	}
	return keyName().MatchString(plain) && !notKeyName().MatchString(plain) || strings.Contains(gap, "=") && c.isUsedAsKey(name)
}

// nameBefore returns the last name in text that is no filler, and what follows it.
func nameBefore(text string) (name, gap string) {
	inName := func(c rune) bool { return isAlnum(c) || c == '_' || c == '-' }
	for rest := text; ; {
		rest = strings.TrimRightFunc(rest, func(c rune) bool { return !isAlnum(c) })
		end := len(rest)
		rest = strings.TrimRightFunc(rest, inName)
		if name = text[len(rest):end]; !slices.Contains(fillers[:], plainName(name)) {
			return name, text[end:]
		}
	}
}

func plainName(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "_", ""), "-", "")
}

func (c *walletCode) isUsedAsKey(name string) bool {
	if c.usedAsKey == nil {
		c.usedAsKey = map[string]bool{}
		for _, call := range passedToKeyCall().FindAllSubmatch(c.data, -1) {
			c.usedAsKey[string(call[1])] = true
		}
	}
	return c.usedAsKey[name]
}

// isSeedPhrase reports whether the name that goes on at that place is given 12 or more
// different words. No word list holds those of a placeholder.
func (c *walletCode) isSeedPhrase(at int) bool {
	found := seedPhrase().FindSubmatchIndex(c.data[at:min(len(c.data), at+300)])
	if found == nil {
		return false
	}
	list := strings.Fields(string(c.data[at+found[2] : at+found[3]]))
	placeholder := slices.ContainsFunc(list, func(word string) bool {
		return slices.Contains([]string{"your", "here", "the", "and", "words"}, word)
	})
	slices.Sort(list)
	return len(list)%3 == 0 && len(slices.Compact(list)) >= 10 && !placeholder && c.namesKey(at+found[2])
}

// lazyRegexp spares the hook, which never packs, the time to compile.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
