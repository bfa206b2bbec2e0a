package limit_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/domain/op"
)

const mebibyte = 1 << 20

func roomOf(t *testing.T, service *limit.Service, person string) op.Room {
	room, err := service.Room(t.Context(), op.Actor{UserID: person})
	require.NoError(t, err)
	return room
}

func TestLargeFilesTakeTurnsAndNeverHoldUpSmallOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service, large := limit.NewService(limit.Ports{}, limit.Limits{}), make(op.Upload, 30*mebibyte)
		first, second, small := roomOf(t, service, "ann"), roomOf(t, service, "bob"), roomOf(t, service, "cy")
		require.NoError(t, first.Parse(t.Context(), large))
		assert.ErrorContains(t, second.Parse(t.Context(), large), "as many large files as its memory allows: retry in 10 s")

		turn := make(chan error, 1)
		go func() { turn <- second.Parse(t.Context(), large) }()
		synctest.Wait()
		assert.NoError(t, small.Parse(t.Context(), large[:mebibyte]))
		assert.Empty(t, turn)
		first.Leave()
		assert.NoError(t, <-turn)
	})
}

func TestFilesAreCountedAsTheyArrive(t *testing.T) {
	service := limit.NewService(limit.Ports{}, limit.Limits{})
	first, second, third := roomOf(t, service, "ann"), roomOf(t, service, "bob"), roomOf(t, service, "cy")
	require.NoError(t, first.Hold(256*mebibyte))
	require.NoError(t, second.Hold(256*mebibyte))
	assert.NoError(t, third.Hold(4*mebibyte), "a small file")
	assert.True(t, op.Is(third.Hold(20*mebibyte), op.RateLimited))

	third.Leave()
	first.Leave()
	assert.NoError(t, roomOf(t, service, "cy").Hold(256*mebibyte))
}

type fileInput struct {
	File op.Upload `json:"-" maxMiB:"1"`
}

// sendFile holds if its file says so.
var sendFile = op.Define[fileInput, op.None](op.Definition{Name: "send_file", Scope: op.ScopeMemory, Staged: true})

func newFileReplica(t *testing.T) *replica {
	r := newReplica(t, limit.Limits{})
	op.Handle(r.limited, sendFile, func(ctx context.Context, call *op.Call, in fileInput) (op.None, error) {
		return r.handle(ctx, call, input{Hold: string(in.File) == "hold"})
	})
	return r
}

func (r *replica) send(patience time.Duration, actor op.Actor, file io.Reader) error {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	_, err := r.limited.InvokeWithFile(ctx, actor, sendFile.Name, nil, file)
	return err
}

func TestAPersonWithManyTeamsHasOneFileReadAtATime(t *testing.T) {
	r := newFileReplica(t)
	person := r.NewDesk(t).Owner
	r.calls.Go(func() { assert.NoError(t, r.send(time.Minute, person, strings.NewReader("hold"))) })
	<-r.entered

	inAnotherTeam := r.NewDesk(t).Owner
	inAnotherTeam.UserID = person.UserID
	unread := iotest.ErrReader(io.ErrUnexpectedEOF)
	assert.ErrorContains(t, r.send(50*time.Millisecond, inAnotherTeam, unread), "one file read at a time, in all of your teams")
	assert.NoError(t, r.send(time.Minute, r.NewDesk(t).Owner, strings.NewReader("go")), "another person")

	r.release()
	assert.True(t, op.Is(r.send(time.Minute, inAnotherTeam, unread), op.InvalidArgument))
	assert.NoError(t, r.send(time.Minute, inAnotherTeam, strings.NewReader("go")), "a failure gives its turn back")
}

func TestAnEarlyAdmissionPassesToItsCallOrEndsWithItsRequest(t *testing.T) {
	r := newFileReplica(t)
	person := r.NewDesk(t).Owner
	ctx, admitted, err := r.limited.AdmitUpload(t.Context(), person, &sendFile.Definition)
	require.NoError(t, err)
	file, err := admitted.Read(strings.NewReader("go"))
	require.NoError(t, err)
	assert.True(t, op.Is(r.send(50*time.Millisecond, person, strings.NewReader("go")), op.RateLimited))
	for range 2 {
		_, err = sendFile.Call(ctx, r.limited, person, fileInput{file})
		require.NoError(t, err)
	}

	request, leave := context.WithCancel(t.Context())
	_, _, err = r.limited.AdmitUpload(request, person, &sendFile.Definition)
	require.NoError(t, err)
	leave()
	assert.NoError(t, r.send(time.Minute, person, strings.NewReader("go")))
}
