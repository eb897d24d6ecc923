//go:build hub

package flowtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/network"
	"github.com/clawguard/clawguard/internal/s3"
	"github.com/clawguard/clawguard/storage"
	"github.com/clawguard/clawguard/storage/storagetest"
)

// testS3 opens the store as a network's settings select it.
func testS3(t *testing.T, e *engines) {
	variables := map[string]string{"ZG_CHAIN_RPC": e.chainURL, "CLAWGUARD_STORAGE_S3": e.s3URL + "/suite", "AWS_ACCESS_KEY_ID": access.KeyID, "AWS_SECRET_ACCESS_KEY": access.SecretKey}
	settings, err := config.Load(config.Options{Home: t.TempDir(), Getenv: func(name string) string { return variables[name] }})
	require.NoError(t, err)
	store, err := network.New(settings).CheckStorage(t.Context())
	require.NoError(t, err)
	object := func(ref storage.Ref) string { return fmt.Sprintf("suite/%s.%d", ref.Root, ref.Size) }
	storagetest.Run(t, store, func(ref storage.Ref) {
		require.NoError(t, e.s3.RemoveObject(t.Context(), bucket, object(ref), minio.RemoveObjectOptions{}))
	})

	ref := storage.RefOf([]byte("whole"))
	_, err = e.s3.PutObject(t.Context(), bucket, object(ref), strings.NewReader("wrong"), 5, minio.PutObjectOptions{})
	require.NoError(t, err)
	_, err = storage.Fetch(t.Context(), store, ref)
	require.ErrorIs(t, err, storage.ErrTampered)
	_, err = store.Put(t.Context(), []byte("whole"))
	require.NoError(t, err)
	_, err = storage.Fetch(t.Context(), store, ref)
	require.NoError(t, err)

	stranger, err := s3.New(e.s3URL, config.S3{KeyID: access.KeyID, SecretKey: "mistyped"})
	require.NoError(t, err)
	require.ErrorContains(t, stranger.Check(t.Context()), "must be those of a user who may")
	misnamed, err := s3.New(e.s3URL+"-typo", access)
	require.NoError(t, err)
	require.ErrorContains(t, misnamed.Check(t.Context()), "does not exist")
}
