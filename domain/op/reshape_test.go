package op_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
)

func TestReshapeChangesWhatClientsGetButNotWhatCallReturns(t *testing.T) {
	type echoed struct {
		Text string
		Run  int64
	}
	desk, note := withNote(t, op.Reads)
	echo := func(in noteInput, out noted) echoed { return echoed{in.Text, out.Run} }
	op.Reshape(desk.Runner, note, echo)

	reply, err := desk.Runner.Invoke(t.Context(), desk.Owner, note.Name, op.Args{"text": []byte(`"look"`)})
	require.NoError(t, err)
	assert.Equal(t, echoed{"look", 1}, reply)
	definitions := desk.Runner.Definitions()
	assert.Equal(t, reflect.TypeFor[echoed](), definitions[len(definitions)-1].Output)

	out, err := note.Call(t.Context(), desk.Runner, desk.Owner, noteInput{Text: "look"})
	require.NoError(t, err)
	assert.Equal(t, "main", out.Book)

	_, err = desk.Runner.Invoke(t.Context(), desk.Owner, note.Name, op.Args{})
	assert.True(t, op.Is(err, op.InvalidArgument), err)
	assert.Panics(t, func() { op.Reshape(desk.Runner, note, echo) })
}

func TestWidenChecksTheArgumentsThatItDrops(t *testing.T) {
	type wide struct {
		noteInput
		Loudness int `json:"loudness,omitempty" maximum:"2"`
	}
	desk, note := withNote(t, op.Reads)
	op.Widen(desk.Runner, note, func(in wide) noteInput { return in.noteInput }, func(in noteInput, _ noted) string { return in.Text })
	invoke := func(loudness string) (any, error) {
		return desk.Runner.Invoke(t.Context(), desk.Owner, note.Name, op.Args{"text": []byte(`"look"`), "loudness": []byte(loudness)})
	}

	reply, err := invoke("2")
	require.NoError(t, err)
	assert.Equal(t, "look", reply)
	_, err = invoke("3")
	assert.ErrorContains(t, err, "loudness")
}
