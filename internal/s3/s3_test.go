package s3_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/s3"
	"github.com/clawguard/clawguard/storage"
)

// The conformance suite runs against a real server, in internal/hub/flowtest.

var access = config.S3{KeyID: "the-key-id", SecretKey: "the-secret", SessionToken: "the-token", Region: "us-east-1"}

func TestABadAddressIsRefusedWithoutBeingRepeated(t *testing.T) {
	for _, address := range []string{"", "s3://the-secret", "https://s3.example.com", "https://s3.example.com/a", "https:///bucket",
		"https://id:the-secret@s3.example.com/bucket", "https://s3.example.com/bucket?key=the-secret", "https://the-secret%/bucket"} {
		_, err := s3.New(address, access)
		require.ErrorContains(t, err, "want https://HOST", address)
		require.NotContains(t, err.Error(), "the-secret")
	}
	_, err := s3.New("https://s3.example.com/bucket", config.S3{})
	require.ErrorContains(t, err, "set AWS_ACCESS_KEY_ID")
}

func TestEachRefusalSaysWhatIsWrongAndHoldsNoCredential(t *testing.T) {
	for code, want := range map[string]struct {
		status int
		text   string
	}{
		"NoSuchKey":          {http.StatusNotFound, storage.ErrNotFound.Error()},
		"NoSuchBucket":       {http.StatusNotFound, "does not exist; create it"},
		"InvalidAccessKeyId": {http.StatusForbidden, "a user who may list, get and put"},
		"SlowDown":           {http.StatusServiceUnavailable, storage.ErrUnreachable.Error()},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(want.status)
			fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%v</Message></Error>", code, access)
		}))
		store, err := s3.New(server.URL+"/bucket/folder", access)
		require.NoError(t, err)
		_, err = storage.Fetch(t.Context(), store, storage.RefOf([]byte("file")))
		server.Close()
		require.ErrorContains(t, err, want.text)
		require.NotRegexp(t, "the-(key-id|secret|token)", err.Error())
	}
}
