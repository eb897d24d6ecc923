package vault

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/policy/hosts"
	"github.com/clawguard/clawguard/internal/secret"
)

const alphanumeric = digits + lowerCase + upperCase

var binding = secret.Binding{Name: "API_TOKEN", Host: "api.example.com"}

func draw(random *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

// drawValue returns one that may hold any punctuation.
func drawValue(random *rand.Rand) string {
	return draw(random, alphanumeric, 4) + draw(random, alphanumeric+`+/=-_.:"\<& %`, random.IntN(90)) + draw(random, alphanumeric, 4)
}

func holding(t *testing.T, value string) (v *Vault, placeholder string) {
	t.Helper()
	v = &Vault{}
	placeholder, err := v.Add(binding, value)
	require.NoError(t, err)
	return v, placeholder
}

// split returns a stream that comes in two reads, or more.
func split(text string, at int) io.Reader {
	return io.MultiReader(strings.NewReader(text[:at]), strings.NewReader(text[at:]))
}

func TestTheFinderAgreesWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var f finder
		var texts []string
		for range 1 + random.IntN(4) {
			texts = append(texts, draw(random, alphanumeric, 8+random.IntN(100)))
			f.add(match{text: []byte(texts[len(texts)-1])})
		}
		var data []byte
		for range random.IntN(12) {
			text := texts[random.IntN(len(texts))]
			data = append(data, []string{text, text[1:], text[:len(text)-1], draw(random, alphanumeric, random.IntN(70))}[random.IntN(4)]...)
		}
		var want, got []string
		for at := range data {
			for _, text := range texts {
				if bytes.HasPrefix(data[at:], []byte(text)) {
					want = append(want, fmt.Sprint(at, " ", text))
				}
			}
		}
		for at, m := range f.all(data) {
			got = append(got, fmt.Sprint(at, " ", string(m.text)))
		}
		require.ElementsMatch(t, want, got)
	}
}

func TestAStreamIsMaskedWhereverItIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	for range 10 {
		value := drawValue(random)
		v, placeholder := holding(t, value)
		for _, spell := range spellings {
			before, after := draw(random, alphanumeric+"\n", random.IntN(20)), draw(random, alphanumeric+"\n", random.IntN(20))
			text := before + spell(value) + after
			want := v.Mask(text)
			require.Len(t, spell(placeholder), len(spell(value)))
			require.NotContains(t, want, spell(value))
			require.Len(t, want, len(text))
			for at := range len(text) {
				got, err := io.ReadAll(v.Masked(split(text, at)))
				require.NoError(t, err)
				require.Equal(t, want, string(got), "split at %d", at)
			}
			require.NoError(t, iotest.TestReader(v.Masked(iotest.OneByteReader(strings.NewReader(text))), []byte(want)))
			require.NoError(t, iotest.TestReader(v.Masked(iotest.DataErrReader(strings.NewReader(text))), []byte(want)))
		}
	}
}

func TestAMaskedTextStillDecodes(t *testing.T) {
	const value = "k3Jx/9Qw+Lm2Zp8Rt5Vb7Nc4"
	v, placeholder := holding(t, value)
	assert.Equal(t, "a="+url.QueryEscape(placeholder), v.Mask("a="+url.QueryEscape(value)))
	assert.Equal(t, fmt.Sprintf("%X", placeholder), v.Mask(fmt.Sprintf("%X", value)))
	for _, user := range []string{":", "a:", "ab:"} {
		login, err := base64.StdEncoding.DecodeString(v.Mask(base64.StdEncoding.EncodeToString([]byte(user + value + "\n"))))
		require.NoError(t, err)
		assert.Contains(t, string(login), placeholder[1:len(value)-1]) // the ends share a character with their neighbours
	}
}

func TestAValueThatHoldsAnotherIsMaskedWhole(t *testing.T) {
	const short = "k3Jx9QwLm2Zp8Rt5"
	v, _ := holding(t, short)
	for _, long := range []string{short + "Vb7Nc4Hd6", "Vb7Nc4Hd6" + short} {
		placeholder, err := v.Add(secret.Binding{Name: "OTHER", Host: binding.Host}, long)
		require.NoError(t, err)
		for margin := range 40 {
			before := strings.Repeat(" ", margin)
			assert.Equal(t, before+placeholder, v.Mask(before+long))
		}
	}
}

// A script that has a server repeat its guesses must learn nothing from what is held back.
func TestWhatIsHeldBackDoesNotDependOnTheValue(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	passed := func(v *Vault, text string) string {
		got, err := io.ReadAll(v.Masked(io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF))))
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		return string(got)
	}
	for range 20 {
		value := draw(random, alphanumeric, 40)
		right, _ := holding(t, value)
		wrong, _ := holding(t, draw(random, alphanumeric, 40))
		for length := range len(value) {
			guess := "data: " + draw(random, alphanumeric, random.IntN(100)) + value[:length]
			require.Equal(t, passed(wrong, guess), passed(right, guess))
			require.LessOrEqual(t, len(passed(right, guess)), len(guess)-length, "a broken stream gives no start of a value")
			require.Equal(t, guess+"\n", passed(right, guess+"\n"), "a line never waits")
		}
	}
}

func TestAPlaceholderHasTheShapeOfItsValue(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 1))
	for _, kind := range []struct{ prefix, alphabet, shape string }{
		{"ghp_", alphanumeric, `[0-9a-zA-Z]{40}`}, {"github_pat_", alphanumeric, `[0-9a-zA-Z]{40}`}, {"sk-ant-api03-", alphanumeric, `[0-9a-zA-Z]{40}`},
		{"xoxb-", digits, `\d{40}`}, {"", digits + "abcdef", `[0-9a-f]{40}`}, {"", digits + upperCase, `[0-9A-Z]{40}`},
	} {
		body := draw(random, kind.alphabet, 40)
		_, placeholder := holding(t, kind.prefix+body)
		assert.Regexp(t, "^"+kind.prefix+kind.shape+"$", placeholder)
		assert.NotContains(t, placeholder, body[:12])
	}
	outline := func(text string) string {
		return strings.Map(func(c rune) rune { return map[bool]rune{true: 'x', false: c}[isLetterOrDigit(c)] }, text)
	}
	for range 100 {
		value := drawValue(random)
		_, first := holding(t, value)
		_, second := holding(t, value)
		assert.Equal(t, outline(value), outline(first))
		assert.Len(t, slices.Compact([]string{value, first, second}), 3, "each command gets its own")
	}
	_, placeholder := holding(t, "pass_word12")
	assert.NotContains(t, placeholder, "pass", "a short value has no public part")
}

func TestAValueThatCannotBeHiddenIsRefusedUnquoted(t *testing.T) {
	for value, why := range map[string]string{
		"ab-12": "fewer than 8", "first4567\nsecond": "one line", "contraseña123": "ASCII", strings.Repeat("a", maxLength+1): "over 16384 bytes",
	} {
		var v Vault
		_, err := v.Add(binding, value)
		require.ErrorContains(t, err, why)
		assert.NotContains(t, err.Error(), value[:5])
		assert.True(t, v.Empty())
	}
}

func TestAValueGoesOnlyByHTTPSToItsHosts(t *testing.T) {
	const value = "k3Jx9QwLm2Zp8Rt5"
	v, placeholder := holding(t, value)
	same, err := v.Add(secret.Binding{Name: binding.Name, Host: "files.example.com", Port: 8443}, value)
	require.NoError(t, err)
	require.Equal(t, placeholder, same)
	for address, want := range map[string]string{
		"https://api.example.com": value, "https://API.example.com.:444": value, "https://files.example.com:8443": value,
		"http://api.example.com": placeholder, "https://files.example.com": placeholder, "https://x.api.example.com": placeholder, "https://example.com": placeholder,
	} {
		to, err := hosts.Parse(address)
		require.NoError(t, err)
		assert.Equal(t, "Bearer "+want, v.Fill(to, "Bearer "+placeholder), address)
	}
}

func TestAPlaceholderIsSeenWhereverAStreamIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	v, placeholder := holding(t, drawValue(random))
	for _, spell := range spellings {
		text := draw(random, alphanumeric, random.IntN(400)) + spell(placeholder) + draw(random, alphanumeric, random.IntN(400))
		readers := []io.Reader{iotest.OneByteReader(strings.NewReader(text))}
		for at := range len(text) {
			readers = append(readers, split(text, at))
		}
		for _, reader := range readers {
			_, err := io.ReadAll(v.Watched(reader))
			require.ErrorIs(t, err, StrayError{binding})
		}
	}
	harmless := draw(random, alphanumeric, 3000) + placeholder[:len(placeholder)/2]
	require.NoError(t, iotest.TestReader(v.Watched(strings.NewReader(harmless)), []byte(harmless)))
}

func TestAValueInsideAnotherIsMaskedWhereverTheStreamIsSplit(t *testing.T) {
	const short = "k3Jx9QwLm2Zp8Rt5"
	for _, long := range []string{short + "Vb7Nc4Hd6Fg1", "Ys0AeUi2" + short + "Vb7Nc4Hd6Fg1"} {
		v, shortPlaceholder := holding(t, short)
		longPlaceholder, err := v.Add(binding, long)
		require.NoError(t, err)
		text := long + "\n" + short + "\n" + short
		for at := range len(text) {
			got, err := io.ReadAll(v.Masked(split(text, at)))
			require.NoError(t, err)
			require.Equal(t, longPlaceholder+"\n"+shortPlaceholder+"\n"+shortPlaceholder, string(got), "split at %d", at)
		}
	}
}

// FuzzStream checks that a stream gives what its whole text would, however it is cut. Each @ is a value, and each # a placeholder.
func FuzzStream(f *testing.F) {
	const value = "tok_k3Jx9Qw+m2Zp8Rt5/b7Nc4Hd6"
	f.Add("a @ b@@\n#", uint8(0), uint8(0))
	f.Add(value[:12]+"@"+value[12:], uint8(13), uint8(6))
	f.Add("?key=#&", uint8(3), uint8(20))
	f.Fuzz(func(t *testing.T, pattern string, spelling, size uint8) {
		v, placeholder := holding(t, value)
		spell := spellings[int(spelling)%len(spellings)]
		text := strings.NewReplacer("@", spell(value), "#", spell(placeholder)).Replace(pattern)
		inPieces := func() io.Reader {
			var pieces []io.Reader
			for piece := range slices.Chunk([]byte(text), int(size)+1) {
				pieces = append(pieces, bytes.NewReader(piece))
			}
			return io.MultiReader(pieces...)
		}
		got, err := io.ReadAll(v.Masked(inPieces()))
		require.NoError(t, err)
		require.NotContains(t, string(got), spell(value))
		require.Equal(t, v.Mask(text), string(got))
		_, err = io.ReadAll(v.Watched(inPieces()))
		require.Equal(t, v.Stray([]byte(text)), err)
	})
}
