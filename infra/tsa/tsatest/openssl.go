package tsatest

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/testenv"
)

const opensslConfig = `[tsa]
default_tsa = authority
[authority]
serial = %s
signer_cert = %s
signer_key = %s
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = sha256
ess_cert_id_alg = %s
`

// StartOpenSSL runs `openssl ts -reply` as an authority that shares no code with Ballast, and
// returns its URL. certificateID is the hash by which it names its signer: sha1 or sha256.
func StartOpenSSL(t testing.TB, identity Identity, certificateID string) string {
	t.Helper()
	testenv.OpenSSL.Require(t)
	dir := t.TempDir()
	config := filepath.Join(dir, "tsa.cnf")
	settings := fmt.Sprintf(opensslConfig, filepath.Join(dir, "serial"), identity.CertificateFile, identity.KeyFile, certificateID)
	require.NoError(t, os.WriteFile(config, []byte(settings), 0o600))

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body) // openssl refuses a short read
		command := exec.CommandContext(r.Context(), "openssl", "ts", "-reply", "-config", config, "-queryfile", "/dev/stdin")
		command.Stdin = bytes.NewReader(query)
		token, err := command.Output()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/timestamp-reply")
		_, _ = w.Write(token)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// OpenSSLAccepts reports whether `openssl ts -verify` takes the token as one for the digest, under this identity's root.
func (i Identity) OpenSSLAccepts(t testing.TB, token, digest []byte) bool {
	t.Helper()
	testenv.OpenSSL.Require(t)
	file := filepath.Join(t.TempDir(), "token.tsr")
	require.NoError(t, os.WriteFile(file, token, 0o600))
	output, err := exec.CommandContext(t.Context(), "openssl", "ts", "-verify", "-digest", hex.EncodeToString(digest), "-in", file, "-CAfile", i.RootsFile).CombinedOutput()
	t.Logf("openssl: %s", output)
	return err == nil && bytes.Contains(output, []byte("Verification: OK"))
}
