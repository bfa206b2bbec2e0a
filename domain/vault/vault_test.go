package vault_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/vault"
)

func TestARetiredKeyOpensButNoLongerSeals(t *testing.T) {
	oldKey, newKey := bytes.Repeat([]byte{1}, 32), bytes.Repeat([]byte{2}, 32)
	before, err := vault.New(oldKey)
	require.NoError(t, err)
	after, err := vault.New(newKey, oldKey)
	require.NoError(t, err)
	text, row := []byte("a secret"), []byte("row 1")

	plain, retired, err := after.Open(before.Seal(text, row), row)
	require.NoError(t, err)
	assert.Equal(t, text, plain)
	assert.True(t, retired)

	_, _, err = before.Open(after.Seal(text, row), row)
	assert.ErrorIs(t, err, vault.ErrUnreadable)
	_, _, err = after.Open(after.Seal(text, row), []byte("row 2"))
	assert.ErrorIs(t, err, vault.ErrUnreadable)
}
