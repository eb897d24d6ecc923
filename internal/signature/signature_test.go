package signature

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/internal/signature/signaturetest"
	"github.com/clawguard/clawguard/manifest"
)

type tree = map[string]string

var sample = tree{"SKILL.md": "Say hello.\n", "docs/a.md": "A\n"}

// verify checks the sample with some files replaced, or removed if they are empty.
func verify(sig string, edits tree) (Signer, error) {
	files := maps.Clone(sample)
	files[File] = sig
	maps.Copy(files, edits)
	var contents []manifest.Content
	for name, text := range files {
		if text != "" {
			contents = append(contents, manifest.Content{Path: name, Data: []byte(text)})
		}
	}
	return Verify(contents, func(string) []byte { return nil })
}

func TestASignatureCoversEveryFile(t *testing.T) {
	root := signaturetest.NewKey(t, "Acme Root", nil)
	sig := signaturetest.NewKey(t, "Acme", root).Sign(t, sample)
	for _, marks := range []tree{nil, {"docs/a.md": "A\r\n", ".clawhub/origin.json": `{"slug": "a"}`}} {
		signer, err := verify(sig, marks)
		require.NoError(t, err)
		assert.Equal(t, Signer{"Acme", fmt.Sprintf("%x", sha256.Sum256(root.Chain[0].Raw))}, signer)
	}
	for want, edits := range map[string]tree{
		`does not match "SKILL.md"`:           {"SKILL.md": "Say more.\n"},
		`"docs/a.md", which is missing`:       {"docs/a.md": ""},
		`does not cover "run.sh"`:             {"run.sh": "x"},
		`does not cover ".github/run.sh"`:     {".github/run.sh": "x"},
		`does not cover "docs/skill.oms.sig"`: {"docs/" + File: sig},
		`does not cover "_meta.json"`:         {"_meta.json": `{"slug": "run this"}`},
	} {
		signer, err := verify(sig, edits)
		assert.ErrorContains(t, err, want)
		assert.Zero(t, signer)
	}
	signer, err := verify("", nil)
	require.NoError(t, err)
	assert.Zero(t, signer)
}

func TestOnlyAKeyUnderTheRootSignsInItsName(t *testing.T) {
	root := signaturetest.NewKey(t, "Acme", nil)
	honest := signaturetest.NewKey(t, "Acme", root)
	stranger := func() *signaturetest.Key {
		return signaturetest.NewKey(t, "Acme", signaturetest.NewKey(t, "Acme", nil))
	}
	withRoot, withChain := stranger(), stranger()
	withRoot.Chain, withChain.Chain = append(withRoot.Chain, root.Chain...), honest.Chain
	sig := honest.Sign(t, sample)
	for _, c := range []struct{ sig, want string }{
		{withRoot.Sign(t, sample), "unsound certificates"},
		{withChain.Sign(t, sample), "not made with its certificate's key"},
		{signaturetest.NewKey(t, "Acme", honest).Sign(t, sample), "unsound certificates"},
		{root.Sign(t, sample), "not for signing"},
		{signaturetest.NewKey(t, "Acme\x1b[2J", root).Sign(t, sample), "no signer in plain text"},
		{strings.Replace(sig, `"payload":"ey`, `"payload":"ez`, 1), "has been altered"},
		{strings.Replace(sig, `"tlogEntries":[]`, `"tlogEntries":[{}]`, 1), "cannot be checked: it is keyless"},
		{`{"verificationMaterial": {"publicKey": {"hint": "a"}}}`, "cannot be checked: it does not hold its key"},
		{"{}", "not one signature"},
		{sig[:len(sig)/2], "not a Sigstore bundle"},
	} {
		signer, err := verify(c.sig, nil)
		assert.ErrorContains(t, err, c.want)
		assert.Zero(t, signer)
	}
}

func FuzzVerify(f *testing.F) {
	sig := signaturetest.NewKey(f, "Acme", signaturetest.NewKey(f, "Acme", nil)).Sign(f, sample)
	_, statement, err := open([]byte(sig))
	require.NoError(f, err)
	f.Add(sig)
	f.Add(string(statement))
	f.Fuzz(func(t *testing.T, text string) {
		signer, err := verify(text, nil)
		assert.Equal(t, err == nil && text != "", signer != Signer{})
		signer, _ = verify(text, tree{"SKILL.md": "Say more.\n"})
		assert.Zero(t, signer)
		// A changed bundle fails before its statement is read, so that reader gets the text too.
		if signed, err := readStatement([]byte(text)); err != nil {
			assert.Nil(t, signed)
		}
	})
}
