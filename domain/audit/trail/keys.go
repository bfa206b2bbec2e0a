package trail

import (
	"context"
	"net/http"
	"slices"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// KeyView is a public key that signs checkpoints, or once did.
type KeyView struct {
	KeyID   string `json:"key_id"`
	PEM     string `json:"public_key_pem" doc:"Ed25519."`
	Current bool   `json:"current"`
	Trusted bool   `json:"trusted" doc:"The server can derive the key from one of its secrets. If not, only the database says that it was ever the server's."`
}

// KeyList is the output of [ListSigningKeys].
type KeyList struct {
	Keys []KeyView `json:"keys"`
}

// ListSigningKeys serves the public keys to anyone, so that an auditor need not take them from the team.
var ListSigningKeys = op.Define[op.None, KeyList](op.Definition{
	Name: "list_signing_keys", Title: "List the signing keys", Description: "The public keys of checkpoints and bundles, oldest first, retired ones too.",
	Audience: op.Anyone,
	Method:   http.MethodGet, Path: "/signing-keys",
})

// PublishKey keeps the current public key, so that it is still served after it is retired. Call it at start-up.
func (s *Service) PublishKey(ctx context.Context) error {
	return s.Transactor.Transact(ctx, op.Access{Directory: true}, func(ctx context.Context) error {
		return s.Store.AddPublicKey(ctx, s.Keys.Current(), s.Clock.Now())
	})
}

func (s *Service) listKeys(ctx context.Context, _ *op.Call, _ op.None) (out KeyList, err error) {
	keys, err := s.Store.PublicKeys(ctx)
	current := s.Keys.Current()
	if !slices.ContainsFunc(keys, func(key audit.PublicKey) bool { return key.ID == current.ID }) {
		keys = append(keys, current)
	}
	for _, key := range keys {
		derived, trusted := s.Keys.Key(key.ID)
		if trusted {
			key = derived
		}
		if audit.KeyMatchesID(key.Key, key.ID) {
			out.Keys = append(out.Keys, KeyView{KeyID: key.ID, PEM: string(key.PEM()), Current: key.ID == current.ID, Trusted: trusted})
		}
	}
	return out, err
}
