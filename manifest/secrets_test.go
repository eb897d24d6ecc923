package manifest

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestSecretNames(t *testing.T) {
	for _, name := range []string{
		".dev.vars", ".dev.vars.production", ".env copy", ".env copy 2", ".env (1)", ".env - Copy", ".env2", ".env~", "#.env#", ".env.swp", ".envrc.local", ".envprod",
		"prod.env.bak", "prod.env.txt", "app.env.local", "env.production", ".flaskenv", ".Renviron", ".secrets",
		"settings.local.json", "a/_netrc", "key.p12.old", "_.env.123.refused", "_.git.4.refused/config", "_a.refused", "_.env.example.1.refused",
	} {
		_, err := tryPack(newSkill(t, tree{name: ""}))
		assert.ErrorContains(t, err, "remove the file", name)
	}
	for _, name := range []string{
		".dev.vars.example", ".env.sample copy", "env.py", "_env.py", "env.d.ts", "vite.env.js", "env.test.ts", "environment.yml", ".envoy.yaml", "env",
		"site.vars", ".secrets.baseline", "refused.md", "a.refused", ".env/readme.md",
	} {
		_, err := tryPack(newSkill(t, tree{name: ""}))
		assert.NoError(t, err, name)
	}
}

// withKeys puts values with the shapes of keys into a text.
func withKeys(text string) string {
	seed, base58, random := sha256.Sum256([]byte("seed")), []byte{}, rand.New(rand.NewPCG(1, 2))
	for range 107 {
		base58 = append(base58, "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"[random.IntN(58)])
	}
	return strings.NewReplacer("<hex>", fmt.Sprintf("%x", seed), "<HEX>", fmt.Sprintf("%X", seed), "<solana>", string(base58[:88]), "<107>", string(base58),
		"<bytes>", strings.ReplaceAll(fmt.Sprint(sha512.Sum512(seed[:])), " ", ", "),
		"<words>", "zoo wolf velvet uncle tiger sugar river quiz piano oval nest lemon").Replace(text)
}

func TestWalletKeysAreFound(t *testing.T) {
	for _, text := range []string{
		`const w = new ethers.Wallet("0x<hex>", provider)`, "new Wallet(\n  '0x<hex>'\n)", `privateKeyToAccount('0x<hex>')`, `Account.from_key("<hex>")`,
		`Account.from_key(bytes.fromhex("<hex>"))`, `crypto.HexToECDSA("<hex>")`, `vm.startBroadcast(0x<hex>);`, `let w: LocalWallet = "<hex>".parse()?;`,
		`const PK = "0x<hex>";`, `DEPLOYER_KEY=0x<HEX>`, `WALLET_SECRET="<hex>"`, `{"signerKey": "0x<hex>"}`, `privKey := "<hex>"`, `PRIVATE_KEY_SEPOLIA=<hex>`,
		"const privateKey =\n  \"0x<hex>\";", `private_key: str = "0x<hex>"`, `Private key: <hex>`, `private.key=<hex>`, `cast send --private-key 0x<hex>`,
		`process.env.PRIVATE_KEY || "0x<hex>"`, `os.getenv("PRIVATE_KEY", "0x<hex>")`, `${PRIVATE_KEY:-0x<hex>}`, "accounts: [\n  '0x<hex>',\n]",
		"const k = '0x<hex>'\nconst w = new Wallet(k)", `SECRET_KEY = "<solana>"`, `Keypair.fromSecretKey(bs58.decode("<solana>"))`,
		`Keypair.fromSecretKey(Uint8Array.from(<bytes>))`, `root = "xprv<107>"`, `MNEMONIC="<words>"`, `Wallet.fromPhrase("<words>")`, "seed phrase: <words>\n",
	} {
		assert.NotZero(t, findPrivateKey("a.txt", []byte(withKeys(text))), text)
	}
	for name, text := range map[string]string{"wallet.txt": "0x<hex>\n", "id.json": "<bytes>", "deployer.key": "<solana>"} {
		assert.Equal(t, 1, findPrivateKey(name, []byte(withKeys(text))), name)
	}
}

func TestHashesAndAddressesAreNoKeys(t *testing.T) {
	for _, text := range []string{
		`sha256 = "<hex>"`, `const TRANSFER_TOPIC = "0x<hex>"`, `{"txHash": "0x<hex>", "storageKey": "0x<hex>"}`, `publicKey: "0x<hex>"`, `pk = "<hex>"`,
		`keyHash = 0x<hex>;`, `privateKeyHash = "<hex>"`, `"private_key_id": "<hex>"`, `{"key": "<hex>"}`, `cacheKey = "<hex>"`, `publicSigningKey = "<hex>"`,
		"<hex>  private_key\n<hex>  b", `{"private_key.py": "<hex>"}`, `sign(privateKey, "0x<hex>")`, `load(privateKey); "0x<hex>"`, `wallet: "0x<hex>"`,
		`wallet.getTransaction("0x<hex>")`, "const salt = '0x<hex>'\nnew Wallet(key)", `signature = "<solana>"`, `table = <bytes>`, "<bytes>", "<hex>",
		`PRIVATE_KEY=0x` + strings.Repeat("0", 63) + "1", `new Wallet("0xac0974bec39a17e3` + withKeys("<hex>")[16:] + `")`, `xpub<107>`,
		`MNEMONIC="` + strings.Repeat("test ", 11) + `junk"`, `mnemonic: "put your own twelve word seed phrase here before you run this"`, `phrase = "<words>"`,
	} {
		assert.Zero(t, findPrivateKey("a.txt", []byte(withKeys(text))), text)
	}
	assert.Zero(t, findPrivateKey("key.tar.sha256", []byte(withKeys("<hex>\n"))))
}

func TestKeysAreFoundInWideEncodings(t *testing.T) {
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed([]byte(withKeys("<hex>")[:32])))
	require.NoError(t, err)
	armoured := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	for _, wide := range []encoding.Encoding{
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		for text, line := range map[string]int{"é\r\n" + armoured: 2, withKeys("a\nb\nnew Wallet('0x<hex>')"): 3, withKeys("<hex>\r\n"): 1, "no key": 0} {
			data, err := wide.NewEncoder().Bytes([]byte(text))
			require.NoError(t, err)
			assert.Equal(t, line, findPrivateKey("a.key", data), "%s: %q", wide, text)
		}
	}
}

func TestNextLongWordSkipsNone(t *testing.T) {
	random, long := rand.New(rand.NewPCG(3, 4)), regexp.MustCompile(fmt.Sprintf("a{%d,}", minKeySize))
	for range 200 {
		var data []byte
		for range 12 {
			data = append(data, strings.Repeat("a", random.IntN(2*minKeySize))+strings.Repeat(" ", random.IntN(3))...)
		}
		var found [][]int
		for start, end := nextLongWord(data, 0); start >= 0; start, end = nextLongWord(data, end) {
			found = append(found, []int{start, end})
		}
		require.Equal(t, long.FindAllIndex(data, -1), found)
	}
}
