package hosting

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTwoReplicasActAsOneServer(t *testing.T) {
	databaseURL, superuser := e2e.NewPostgres(t)
	options := e2e.ReplicaOptions(databaseURL)
	replicas := []*harness.Server{e2e.Serve(t, options), e2e.Serve(t, options)}
	owner := e2e.NewTeam(t, replicas[0])
	agent := e2e.NewAgent(t, owner)
	sessions := []*harness.Session{e2e.Connect(t, agent.On(replicas[0])), e2e.Connect(t, agent.On(replicas[1]))}
	recallOn := func(session *harness.Session) recall.RecallOutput {
		return e2e.Call[recall.RecallOutput](t, session, "recall_memories", recall.RecallInput{Symbol: "XAUUSD"})
	}

	t.Run("trades sent to both at once all count", func(t *testing.T) {
		for _, session := range sessions {
			require.Zero(t, recallOn(session).TradesSearched)
		}
		var writers sync.WaitGroup
		for _, session := range sessions {
			for range 100 {
				writers.Go(func() {
					_, err := harness.Call[harness.None](t.Context(), session, "remember_trade", e2e.PlainTrade(1))
					assert.NoError(t, err)
				})
			}
		}
		writers.Wait()
		for _, session := range sessions {
			state := e2e.Call[ledger.StateOutput](t, session, "get_agent_state", harness.None{})
			assert.Equal(t, "10200", state.CurrentEquity.String())
			assert.Equal(t, 200, state.ConsecutiveWins)
			assert.Equal(t, 200, e2e.Call[ledger.PerformanceOutput](t, session, "get_strategy_performance", harness.None{}).TotalClosedTrades)
			assert.Equal(t, 200, recallOn(session).TradesSearched, "a replica's recall takes in the other's trades")
		}
		assert.Equal(t, 200, verifyChain(t, superuser)["trade.recorded"])
	})

	t.Run("a token revoked on one stops on both", func(t *testing.T) {
		e2e.REST[harness.None](t, owner.On(replicas[1]), http.MethodDelete, "tokens/"+agent.TokenID, nil)
		for i, replica := range replicas {
			assert.Equal(t, http.StatusUnauthorized, e2e.Refusal(t, agent.On(replica), http.MethodGet, "state", nil).Status)
			_, err := harness.Call[harness.None](t.Context(), sessions[i], "get_agent_state", harness.None{})
			assert.ErrorContains(t, err, "Unauthorized")
		}
	})
}

// verifyChain hashes the events of a database's one team afresh, and counts them by type.
func verifyChain(t *testing.T, superuser *pgx.Conn) map[string]int {
	t.Helper()
	rows, err := superuser.Query(t.Context(), `SELECT seq, type, body, data_hash FROM events ORDER BY seq`)
	require.NoError(t, err)
	events, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		Seq      int
		Type     string
		Body     []byte
		DataHash string
	}])
	require.NoError(t, err)

	counts, hash := map[string]int{}, strings.Repeat("0", 64)
	for i, event := range events {
		hash = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s%x", hash, sha256.Sum256(event.Body))))
		require.Equal(t, i+1, event.Seq)
		require.Equal(t, hash, event.DataHash, "event %d", event.Seq)
		counts[event.Type]++
	}
	return counts
}

func TestALoginThatIsNoSuperuserIsEnough(t *testing.T) {
	for name, grants := range map[string][]string{
		"with CREATEROLE":              {`CREATE ROLE desk LOGIN CREATEROLE`},
		"granted the role ballast_app": {`CREATE ROLE ballast_app`, `CREATE ROLE desk LOGIN IN ROLE ballast_app`},
	} {
		t.Run(name, func(t *testing.T) {
			superuserURL, superuser := e2e.NewPostgres(t)
			for _, statement := range append(grants, `CREATE DATABASE desk OWNER desk`) {
				_, err := superuser.Exec(t.Context(), statement)
				require.NoError(t, err)
			}
			login, err := url.Parse(superuserURL)
			require.NoError(t, err)
			login.User, login.Path = url.User("desk"), "/desk"

			server := e2e.Serve(t, e2e.ReplicaOptions(login.String()))
			ours, theirs := e2e.NewAgent(t, e2e.NewTeam(t, server)), e2e.NewTeam(t, server)
			e2e.Call[harness.None](t, e2e.Connect(t, ours.Client), "remember_trade", e2e.PlainTrade(25))
			require.NoError(t, server.Restart())
			assert.Equal(t, "10025", e2e.REST[ledger.StateOutput](t, ours.On(server), http.MethodGet, "state", nil).CurrentEquity.String())
			assert.Len(t, e2e.REST[struct{ Books []harness.None }](t, theirs.On(server), http.MethodGet, "books", nil).Books, 1, "a team sees only its own book")
		})
	}
}
