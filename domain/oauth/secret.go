package oauth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"regexp"
)

// A code is TEAM.RANDOM, and a refresh token is TEAM.RANDOM.TURN. The team's id says
// whose rows to search. TEAM.RANDOM is the token's family, which rotation keeps: a token
// of a known family that is not its newest has been used before, however long ago.
var (
	codeForm    = regexp.MustCompile(`^(team_[0-9a-z]{26})\.[A-Z2-7]{26,}$`)
	refreshForm = regexp.MustCompile(`^((team_[0-9a-z]{26})\.[A-Z2-7]{26,})\.[A-Za-z0-9_-]{43}$`)
	// verifierForm is that of RFC 7636.
	verifierForm = regexp.MustCompile(`^[A-Za-z0-9._~-]{43,128}$`)
)

func newSecret(teamID string) string { return teamID + "." + rand.Text() }

// readRefresh returns the parts of a refresh token, if it has the form of one.
func readRefresh(token string) (teamID, family string, ok bool) {
	found := refreshForm.FindStringSubmatch(token)
	if found == nil {
		return "", "", false
	}
	return found[2], found[1], true
}

// successor derives the next refresh token from the present one, which only the client has, and the salt, which only the server has. A
// retry therefore gets the same token again, without the server having to store it.
func successor(family, token string, salt []byte) string {
	mac := hmac.New(sha256.New, salt)
	mac.Write([]byte(token))
	return family + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// hash needs no key or stretching, since every secret here holds at least 128 random bits.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func matches(stored []byte, secret string) bool { return hmac.Equal(stored, hash(secret)) }

func proves(verifier, challenge string) bool {
	return hmac.Equal([]byte(base64.RawURLEncoding.EncodeToString(hash(verifier))), []byte(challenge))
}
