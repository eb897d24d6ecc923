//go:build hub

package flowtest

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/rpc"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
)

var access = config.S3{KeyID: "the-tests-key", SecretKey: "the-tests-secret"}

var accessVariables = []string{"AWS_ACCESS_KEY_ID=" + access.KeyID, "AWS_SECRET_ACCESS_KEY=" + access.SecretKey}

// engines are real servers on loopback, with the settings that docs/hub.md gives.
type engines struct {
	t                    *testing.T
	geth, seaweed, redis *part
	chainURL, s3URL      string
	redisAddress         string
	node                 *rpc.Client
	s3                   *minio.Client
	databases            int
}

const bucket = "skills"

func startEngines(t *testing.T) *engines {
	chainPort, s3Port, redisPort := freePort(), freePort(), freePort()
	e := &engines{t: t, chainURL: "http://" + loopback(chainPort), s3URL: "http://" + loopback(s3Port) + "/" + bucket, redisAddress: loopback(redisPort)}
	var err error
	e.node, err = rpc.DialHTTP(e.chainURL)
	require.NoError(t, err)
	e.s3, err = minio.New(loopback(s3Port), &minio.Options{Creds: credentials.NewStaticV4(access.KeyID, access.SecretKey, ""), MaxRetries: 1})
	require.NoError(t, err)

	// SeaweedFS also makes a socket in /tmp for each of these, which a kill leaves there.
	grpcPort := func() string {
		port := freePort()
		t.Cleanup(func() {
			sockets, _ := filepath.Glob("/tmp/seaweedfs-*-grpc-" + port + ".sock")
			for _, socket := range sockets {
				os.Remove(socket)
			}
		})
		return port
	}
	e.geth = newPart(t, "geth", func() error { return e.node.Call(nil, "eth_blockNumber") },
		words(`geth --dev --datadir data --db.engine leveldb --state.scheme hash --gcmode archive --cache 64
			--http --http.addr 127.0.0.1 --http.port %s --ipcdisable --nodiscover --maxpeers 0 --nat none`, chainPort)...)
	e.seaweed = newPart(t, "SeaweedFS", e.writeToBucket,
		words(`weed -logtostderr server -dir . -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.telemetry=false
			-master.electionTimeout 200ms -master.heartbeatInterval 50ms -master.volumeSizeLimitMB 64 -volume.max 32
			-master.port %s -master.port.grpc %s -volume.port %s -volume.port.grpc %s -filer.port %s -filer.port.grpc %s -filer.localSocket filer.sock
			-s3 -s3.port %s -s3.port.grpc %s -s3.port.iceberg 0 -s3.localSocket s3.sock`,
			freePort(), grpcPort(), freePort(), grpcPort(), freePort(), grpcPort(), s3Port, grpcPort())...)
	e.seaweed.env = accessVariables
	e.redis = newPart(t, "Redis", func() error { return listens(e.redisAddress) },
		words("redis-server --bind 127.0.0.1 --port %s --appendonly yes --appendfsync always", redisPort)...)
	start(e.geth, e.seaweed, e.redis)
	return e
}

func listens(address string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}

func (e *engines) writeToBucket() error {
	ctx, cancel := context.WithTimeout(e.t.Context(), 5*time.Second)
	defer cancel()
	_ = e.s3.MakeBucket(ctx, bucket, minio.MakeBucketOptions{}) // it may exist
	_, err := e.s3.PutObject(ctx, bucket, "probe", strings.NewReader("probe"), 5, minio.PutObjectOptions{})
	return err
}

// tenant is one team's share of the engines.
type tenant struct {
	key     string
	account common.Address
	// env holds all that a replica needs.
	env []string
}

// newTenant returns a new account, which has no coin, with a folder of the bucket and a database of its own.
func (e *engines) newTenant() tenant {
	key, err := crypto.GenerateKey()
	require.NoError(e.t, err)
	e.databases++
	text := hex.EncodeToString(crypto.FromECDSA(key))
	return tenant{text, crypto.PubkeyToAddress(key.PublicKey), append(words("CLAWGUARD_HUB_CHAIN=%s CLAWGUARD_HUB_S3=%s/%s CLAWGUARD_HUB_REDIS=redis://%s/%d CLAWGUARD_HUB_KEY=%s",
		e.chainURL, e.s3URL, rand.Text(), e.redisAddress, e.databases, text), accessVariables...)}
}

// fund gives a tenant one coin, from the account that geth --dev has.
func (e *engines) fund(to tenant) tenant {
	var accounts []common.Address
	require.NoError(e.t, e.node.Call(&accounts, "eth_accounts"))
	var sent common.Hash
	require.NoError(e.t, e.node.Call(&sent, "eth_sendTransaction", map[string]any{"from": accounts[0], "to": to.account, "value": (*hexutil.Big)(big.NewInt(1e18))}))
	require.NoError(e.t, retry(e.t.Context(), func() error {
		var receipt *struct{}
		if err := e.node.Call(&receipt, "eth_getTransactionReceipt", sent); err != nil || receipt != nil {
			return err
		}
		return errors.New("the coin has not arrived")
	}))
	return to
}
