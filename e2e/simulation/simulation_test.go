// Package simulation_test sets unruly agents on the brakes, and checks what they are allowed against a model of their broker.
//
// Two replicas of the whole product share one database and one clock. In each round every agent makes one call, all at
// once, and a replica may be killed meanwhile. The seed fixes the agents' choices, but not who wins a race.
package simulation_test

import (
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

var (
	steps = flag.Int("steps", 2000, "how many calls the agents make")
	// One book's calls wait for its lock in turn, so it takes several books to fill the cores.
	books = flag.Int("books", 3, "how many books are played at once")
	kills = flag.Int("kills", 30, "in how many rounds of 1,000 a replica is killed")
	seed  = flag.Uint64("seed", 1, "the seed of the first book")
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// stepsInBook is about four trading days.
const stepsInBook = 500

func TestTheBrakesHoldWhateverAgentsDo(t *testing.T) {
	started, seen := time.Now(), map[string]int{}
	var mutex sync.Mutex
	var players errgroup.Group
	players.SetLimit(*books)
	for book := uint64(0); int(book)*stepsInBook < *steps && !t.Failed(); book++ {
		players.Go(func() error {
			t.Run(fmt.Sprint("seed ", *seed+book), func(t *testing.T) {
				w := newWorld(t, *seed+book)
				assert.NoError(t, w.run())
				mutex.Lock()
				defer mutex.Unlock()
				for event, count := range w.seen {
					seen[event] += count
				}
			})
			return nil
		})
	}
	require.NoError(t, players.Wait())
	t.Logf("%s: %v", time.Since(started).Round(time.Second), seen)
	for _, event := range []string{"opening allowed", "limited by daily_loss", "limited by halted", "exit allowed", "exit while halted", "kill", "retry", "lie", "new day"} {
		assert.Positive(t, seen[event], event)
	}
}

// The database is made to lose one safeguard, so the product needs no switch for it.
func TestTheSimulationNoticesAMissingSafeguard(t *testing.T) {
	for name, sabotage := range map[string]struct{ table, body, breach string }{
		"reservation": {"orders", "NEW.reserved_risk := 0; RETURN NEW;", "over the room"},
		"halt":        {"halts", "IF NEW.limit_code <> '' THEN RETURN NULL; END IF; RETURN NEW;", "while halted"},
	} {
		t.Run(name, func(t *testing.T) {
			execute := func(statement string) {
				_, err := pgtest.DB().Pool().Exec(statement)
				require.NoError(t, err)
			}
			execute("CREATE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN " + sabotage.body + " END$$")
			defer execute("DROP FUNCTION sabotage CASCADE")
			execute("CREATE TRIGGER sabotage BEFORE INSERT OR UPDATE ON " + sabotage.table + " FOR EACH ROW EXECUTE FUNCTION sabotage()")

			var breach error
			for book := uint64(1); breach == nil && book < 40; book += 2 {
				breach = newWorld(t, book).run()
			}
			require.ErrorContains(t, breach, sabotage.breach)
			t.Log(breach)
		})
	}
}
