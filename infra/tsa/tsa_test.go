package tsa_test

import (
	"bytes"
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/digitorus/timestamp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
	"github.com/ballast-desk/ballast/testenv"
)

var root, otherRoot = digestOf("a root"), digestOf("another root")

func digestOf(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

func serve(t *testing.T, handler http.HandlerFunc) tsa.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return tsa.Client{URL: server.URL}
}

func TestOpenSSLsTokensVerifyWithEitherFormOfCertificateID(t *testing.T) {
	attributes := map[string]asn1.ObjectIdentifier{"sha1": {1, 2, 840, 113549, 1, 9, 16, 2, 12}, "sha256": {1, 2, 840, 113549, 1, 9, 16, 2, 47}}
	for form, attribute := range attributes {
		t.Run(form, func(t *testing.T) {
			identity := tsatest.NewIdentity(t, nil)
			token, err := tsa.Client{URL: tsatest.StartOpenSSL(t, identity, form)}.Stamp(t.Context(), root)
			require.NoError(t, err)
			named, err := asn1.Marshal(attribute)
			require.NoError(t, err)
			require.True(t, bytes.Contains(token, named), "openssl did not use this form")

			checker, err := tsa.NewChecker(identity.RootsFile)
			require.NoError(t, err)
			check := checker.CheckToken(token, root)
			assert.Equal(t, audit.TokenVerified, check.Status, check.Reason)
			assert.Equal(t, "CN=Test Authority", check.Signer)
			assert.WithinDuration(t, time.Now(), check.Time, time.Hour)
			assert.Equal(t, audit.TokenInvalid, checker.CheckToken(token, otherRoot).Status)
			assert.True(t, identity.OpenSSLAccepts(t, token, root))
			assert.False(t, identity.OpenSSLAccepts(t, token, otherRoot))
		})
	}
}

func TestOnlyTheDigestAndAFreshNonceLeave(t *testing.T) {
	var sent []*timestamp.Request
	client := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body)
		// 49 bytes of imprint, 3 of version, 3 of certReq, 2 of header, and a nonce of at most 11.
		assert.LessOrEqual(t, len(query), 70)
		request, err := timestamp.ParseRequest(query)
		assert.NoError(t, err)
		sent = append(sent, request)
	})
	for range 2 {
		_, err := client.Stamp(t.Context(), root)
		require.Error(t, err, "an empty reply is no token")
	}
	assert.Equal(t, root, sent[0].HashedMessage)
	assert.NotEqual(t, sent[0].Nonce, sent[1].Nonce)
}

func TestAWrongAnswerIsRefused(t *testing.T) {
	usages := func(usages ...x509.ExtKeyUsage) func(*x509.Certificate) {
		return func(c *x509.Certificate) { c.ExtraExtensions, c.ExtKeyUsage = nil, usages }
	}
	for name, wrong := range map[string]struct {
		signer func(*x509.Certificate)
		stamp  func(*timestamp.Timestamp)
		want   string
	}{
		"imprint":        {stamp: func(s *timestamp.Timestamp) { s.HashedMessage = otherRoot }, want: "imprint"},
		"nonce":          {stamp: func(s *timestamp.Timestamp) { s.Nonce = big.NewInt(7) }, want: "nonce"},
		"no nonce":       {stamp: func(s *timestamp.Timestamp) { s.Nonce = nil }, want: "nonce"},
		"no certificate": {stamp: func(s *timestamp.Timestamp) { s.AddTSACertificate = false }, want: "certificate"},
		"no usage":       {signer: usages(), want: "extended key usage"},
		"another usage":  {signer: usages(x509.ExtKeyUsageServerAuth), want: "extended key usage"},
		"not critical":   {signer: usages(x509.ExtKeyUsageTimeStamping), want: "extended key usage"},
		"before its certificate": {
			stamp: func(s *timestamp.Timestamp) { s.Time = time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC) }, want: "not valid at the token's time",
		},
	} {
		t.Run(name, func(t *testing.T) {
			identity := tsatest.NewIdentity(t, wrong.signer)
			_, err := serve(t, func(w http.ResponseWriter, r *http.Request) {
				query, _ := io.ReadAll(r.Body)
				request, err := timestamp.ParseRequest(query)
				assert.NoError(t, err)
				stamp := timestamp.Timestamp{
					HashAlgorithm: crypto.SHA256, HashedMessage: request.HashedMessage, Nonce: request.Nonce,
					Time: time.Now(), Policy: asn1.ObjectIdentifier{1, 2, 3}, AddTSACertificate: true,
				}
				if wrong.stamp != nil {
					wrong.stamp(&stamp)
				}
				token, err := stamp.CreateResponseWithOpts(identity.Certificate, identity.Key, crypto.SHA256)
				assert.NoError(t, err)
				_, _ = w.Write(token)
			}).Stamp(t.Context(), root)
			assert.ErrorContains(t, err, wrong.want)
		})
	}
}

func TestAnAuthorityThatGivesNoTokenIsReported(t *testing.T) {
	rejection, err := timestamp.CreateErrorResponse(timestamp.Rejection, timestamp.BadAlgorithm)
	require.NoError(t, err)
	elsewhere := tsatest.Start(t)
	for want, handler := range map[string]http.HandlerFunc{
		"rejected":    func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(rejection) },
		"status 503":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"status 307":  http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP,
		"longer than": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 1<<20)) },
		"not a grant": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Sign in</html>") },
	} {
		_, err := serve(t, handler).Stamp(t.Context(), root)
		assert.ErrorContains(t, err, want)
	}
	assert.Zero(t, elsewhere.Requests.Load())

	client := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	client.URL = strings.Replace(client.URL, "//", "//account:hunter2@", 1) + "/?key=hunter2"
	_, err = client.Stamp(t.Context(), root)
	require.ErrorContains(t, err, "could not be reached")
	assert.NotRegexp(t, "hunter2|account", err.Error())
}

func TestATokenFromAnUnknownRootIsNeverVerified(t *testing.T) {
	token := tsatest.Start(t).Token(t, root, time.Now())
	for _, checker := range []tsa.Checker{{}, {Roots: tsatest.NewIdentity(t, nil).Roots()}} {
		check := checker.CheckToken(token, root)
		assert.Equal(t, audit.TokenUnknownRoot, check.Status)
		assert.Regexp(t, "no root is trusted|does not chain to a trusted root", check.Reason)
	}
}

func TestTheChainIsJudgedAtTheTokensTime(t *testing.T) {
	// The signer outlives its root, which ends in 2100.
	year := func(y int) time.Time { return time.Date(y, 6, 1, 0, 0, 0, 0, time.UTC) }
	authority := tsatest.Authority{Identity: tsatest.NewIdentity(t, func(c *x509.Certificate) { c.NotAfter = year(2200) })}
	checker := tsa.Checker{Roots: authority.Roots()}
	assert.Equal(t, audit.TokenVerified, checker.CheckToken(authority.Token(t, root, year(2099)), root).Status)
	assert.Equal(t, audit.TokenUnknownRoot, checker.CheckToken(authority.Token(t, root, year(2101)), root).Status)
}

func TestNoChangeToATokenAltersWhatItProves(t *testing.T) {
	authority := tsatest.Start(t)
	checker, at := tsa.Checker{Roots: authority.Roots()}, time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	token := authority.Token(t, root, at)
	for i := range token {
		assert.Equal(t, audit.TokenInvalid, checker.CheckToken(token[:i], root).Status, "cut at %d", i)
		changed := bytes.Clone(token)
		changed[i] ^= 1
		// Some bytes, such as version numbers, are not signed.
		if check := checker.CheckToken(changed, root); check.Status == audit.TokenVerified {
			assert.Equal(t, audit.TokenCheck{Status: audit.TokenVerified, Time: at, Signer: "CN=Test Authority"}, check, "byte %d", i)
		}
	}
}

func TestARootsFileMustHoldACertificate(t *testing.T) {
	file := filepath.Join(t.TempDir(), "roots.pem")
	_, err := tsa.NewChecker(file)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.NoError(t, os.WriteFile(file, []byte("not PEM"), 0o600))
	_, err = tsa.NewChecker(file)
	assert.ErrorContains(t, err, "holds no certificate")
}

func inCorpus(t *testing.T, name string) (path string, content []byte) {
	t.Helper()
	return filepath.Join(testenv.Corpus.Require(t), name), testenv.CorpusFile(t, name)
}

// The reply is from Sigstore's staging service, which runs the default authority's software under another root.
func TestARealReplyOfSigstoresVerifiesUnderItsOwnRootAlone(t *testing.T) {
	_, reply := inCorpus(t, "tsa_sigstore_staging.tsr")
	chain, _ := inCorpus(t, "tsa_sigstore_staging_chain.pem")
	for roots, want := range map[string]audit.TokenStatus{chain: audit.TokenVerified, "": audit.TokenUnknownRoot} {
		checker, err := tsa.NewChecker(roots)
		require.NoError(t, err)
		check := checker.CheckToken(reply, digestOf("hello"))
		assert.Equal(t, want, check.Status, check.Reason)
		assert.Equal(t, audit.TokenInvalid, checker.CheckToken(reply, root).Status)
	}
}

func TestTheDefaultAuthoritysSignerChainsToTheBuiltInRoot(t *testing.T) {
	_, chain := inCorpus(t, "tsa_sigstore_production_chain.pem")
	first, _ := pem.Decode(chain)
	signer, err := x509.ParseCertificate(first.Bytes)
	require.NoError(t, err)
	checker, err := tsa.NewChecker("")
	require.NoError(t, err)
	_, err = signer.Verify(x509.VerifyOptions{
		Roots: checker.Roots, CurrentTime: time.Date(2035, 1, 1, 0, 0, 0, 0, time.UTC), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageTimeStamping},
	})
	assert.NoError(t, err)
}
