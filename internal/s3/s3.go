// Package s3 is a [storage.Store] in a bucket of Amazon S3, or of any server that speaks its protocol.
// Each file is one object, named ROOT.SIZE as in a [storage.Folder].
package s3

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/storage"
)

// attempts is how often a request is made before it fails.
const attempts = 3

// errURL quotes nothing, since a secret may have been put in the URL.
var errURL = errors.New("want https://HOST[:PORT]/BUCKET[/FOLDER], or the same with http; credentials go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")

// Store is one folder of a bucket.
type Store struct {
	client         minio.Core
	bucket, folder string
	secrets        []string
}

// New returns the store at a URL, and touches no network. It uses only the credentials
// that it is given, and never asks a cloud's metadata service for others.
func New(address string, access config.S3) (*Store, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.User != nil || u.RawQuery+u.Fragment != "" {
		return nil, errURL
	}
	bucket, folder, _ := strings.Cut(strings.Trim(path.Clean(u.Path), "/"), "/")
	client, err := minio.NewCore(u.Host, &minio.Options{Secure: u.Scheme == "https", Region: access.Region, MaxRetries: attempts,
		Creds: credentials.NewStaticV4(access.KeyID, access.SecretKey, access.SessionToken)})
	switch {
	case err != nil || s3utils.CheckValidBucketName(bucket) != nil:
		return nil, errURL
	case access.KeyID == "" || access.SecretKey == "":
		return nil, errors.New("S3 needs credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return &Store{client: *client, bucket: bucket, folder: folder, secrets: []string{access.SessionToken, access.SecretKey, access.KeyID}}, nil
}

// In returns the store in a subfolder. Neither can open the other's files.
func (s Store) In(folder string) *Store {
	s.folder = path.Join(s.folder, folder)
	return &s
}

// key returns the name of an object, or the start of one.
func (s *Store) key(name string) string { return strings.TrimPrefix(s.folder+"/"+name, "/") }

func (s *Store) keyOf(ref storage.Ref) string { return s.key(ref.Name()) }

// Put implements [storage.Store].
func (s *Store) Put(ctx context.Context, files ...[]byte) (refs []storage.Ref, _ error) {
	for _, data := range files {
		if len(data) == 0 {
			return nil, storage.ErrEmpty
		}
		ref := storage.RefOf(data)
		_, err := storage.Fetch(ctx, s, ref)
		if err != nil && !errors.Is(err, storage.ErrUnreachable) { // a server may answer anything about an object that it has damaged
			_, err = s.client.Client.PutObject(ctx, s.bucket, s.keyOf(ref), bytes.NewReader(data), ref.Size,
				minio.PutObjectOptions{DisableMultipart: true, SendContentMd5: true, DisableContentSha256: true})
			err = s.explain(ctx, err)
		}
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

// Open implements [storage.Store].
func (s *Store) Open(ctx context.Context, ref storage.Ref) (io.ReadCloser, error) {
	if ref.Size == 0 {
		sameRoot, err := s.list(ctx, ref.Root.String()+".")
		if err != nil {
			return nil, err
		}
		if len(sameRoot) > 0 {
			ref = slices.MinFunc(sameRoot, func(a, b storage.Ref) int { return int(a.Size - b.Size) })
		}
	}
	body, _, _, err := s.client.GetObject(ctx, s.bucket, s.keyOf(ref), minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, fmt.Errorf("%s is %w (%s)", ref.Root, storage.ErrNotFound, s)
	}
	return body, s.explain(ctx, err)
}

// List returns the root and the size of every file.
func (s *Store) List(ctx context.Context) ([]storage.Ref, error) { return s.list(ctx, "") }

func (s *Store) list(ctx context.Context, start string) (refs []storage.Ref, _ error) {
	for object := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.key(start)}) {
		if object.Err != nil {
			return nil, s.explain(ctx, object.Err)
		}
		if ref, ours := storage.ParseName(strings.TrimPrefix(object.Key, s.key(""))); ours && ref.Size > 0 {
			refs = append(refs, ref)
		}
	}
	return refs, ctx.Err()
}

// Check fails unless the bucket exists, and the credentials may list it.
func (s *Store) Check(ctx context.Context) error {
	_, err := s.list(ctx, storage.Hash{}.String())
	return err
}

// String names the bucket and its server.
func (s *Store) String() string {
	return fmt.Sprintf("the bucket %s at %s", s.bucket, s.client.EndpointURL().Host)
}

// explain gives a server's words without the credentials, which some repeat.
func (s *Store) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	words, answer := err.Error(), minio.ToErrorResponse(err)
	for _, secret := range s.secrets {
		if secret != "" {
			words = strings.ReplaceAll(words, secret, "***")
		}
	}
	words = fmt.Sprintf("%s: %.300q", s, words)
	busy := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("%w: %s: %w", storage.ErrUnreachable, s, ctx.Err())
	case errors.As(err, new(net.Error)), slices.Contains(busy, answer.StatusCode):
		return fmt.Errorf("%w: %s", storage.ErrUnreachable, words)
	case answer.Code == minio.NoSuchBucket:
		return fmt.Errorf("%s does not exist; create it, or correct the URL", s)
	case answer.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%s; AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY must be those of a user who may list, get and put its objects", words)
	}
	return errors.New(words)
}
