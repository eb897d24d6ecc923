package durable

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const (
	checkKey   = `,"check":"`
	checkBytes = 8
	// CheckLen is how many bytes [AppendCheck] adds.
	CheckLen = len(checkKey) + 2*checkBytes + len(`"}`)
)

// AppendCheck closes body, a JSON object that lacks its last brace, with the key
// "check": the first 16 hex digits of the SHA-256 of body. It finds damage that
// leaves the JSON valid, and is no defence against whoever can write the file.
func AppendCheck(dst, body []byte) []byte {
	sum := sha256.Sum256(body)
	return append(hex.AppendEncode(append(dst, checkKey...), sum[:checkBytes]), `"}`...)
}

// PassesCheck judges an object that has no white space round it.
func PassesCheck(object []byte) bool {
	var check [CheckLen]byte
	split := len(object) - CheckLen
	return split >= 0 && bytes.Equal(object[split:], AppendCheck(check[:0], object[:split]))
}

// WriteJSON replaces the file with {"format": format, "data": value, "check": "…"},
// indented. The check is that of the text without the white space.
func WriteJSON(path string, format int, value any) error {
	return WriteEachJSON(format, map[string]any{path: value})
}

// WriteEachJSON is [WriteJSON] for each path, as fast as [WriteFiles].
func WriteEachJSON[T any](format int, values map[string]T) error {
	files := map[string][]byte{}
	for path, value := range values {
		text, err := encodeJSON(format, value)
		if err != nil {
			return err
		}
		files[path] = text
	}
	return WriteFiles(files)
}

// WriteJSONUnsynced is [WriteJSON] for a call, which cannot wait for the disk. The file survives a kill, but a
// power cut may leave it old or damaged. The caller holds a lock on it.
func WriteJSONUnsynced(path string, format int, value any) error {
	text, err := encodeJSON(format, value)
	if err != nil {
		return err
	} else if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return writeError(path, err)
	}
	next := path + ".next"
	if err = os.WriteFile(next, text, 0o600); err == nil {
		err = os.Rename(next, path)
	}
	if err != nil {
		_ = os.Remove(next) // the first error is the one to report
	}
	return writeError(path, err)
}

func encodeJSON(format int, value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	body := fmt.Appendf(nil, `{"format":%d,"data":%s`, format, data)
	var text bytes.Buffer
	err = json.Indent(&text, AppendCheck(body, body), "", "  ")
	return append(text.Bytes(), '\n'), err
}

// ReadJSON reads a file that [WriteJSON] wrote in the given format. The check is
// optional, so that a person who edits a file can leave it out.
func ReadJSON(path string, format int, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return Explain(err)
	}
	var file struct {
		Format int             `json:"format"`
		Data   json.RawMessage `json:"data"`
		Check  string          `json:"check"`
	}
	var compact bytes.Buffer
	switch err := json.Unmarshal(text, &file); {
	case file.Format > format:
		return fmt.Errorf("%s has format %d: %w", path, file.Format, ErrNewerFormat)
	case err != nil:
		return Damaged(path, err)
	case file.Format != format:
		return Damaged(path, "it names no known format")
	case file.Check != "" && (json.Compact(&compact, text) != nil || !PassesCheck(compact.Bytes())):
		return Damaged(path, `it fails its check; after an edit by hand, remove its "check"`)
	}
	if err := json.Unmarshal(file.Data, value); err != nil {
		return Damaged(path, err)
	}
	return nil
}
