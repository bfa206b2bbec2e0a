package research

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/claude/claudetest"
	"github.com/ballast-desk/ballast/testenv"
)

// progressLog is a session that keeps the progress that it is sent.
type progressLog struct {
	*harness.Session
	mu   sync.Mutex
	done []float64
}

func connectWithProgress(t *testing.T, client harness.Client) *progressLog {
	log := &progressLog{}
	options := &sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, note *sdk.ProgressNotificationClientRequest) {
		log.mu.Lock()
		defer log.mu.Unlock()
		log.done = append(log.done, note.Params.Progress)
	}}
	var err error
	log.Session, err = sdk.NewClient(&sdk.Implementation{Name: harness.ClientName, Version: "1"}, options).
		Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: client.MCPURL(), HTTPClient: client.HTTP()}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = log.Close() }) // the test may have ended its server
	return log
}

// evolve runs a search to its end, and checks that its progress rose to the last generation.
func (l *progressLog) evolve(t *testing.T, in lab.EvolveInput) lab.RunView {
	result, err := l.CallTool(t.Context(), &sdk.CallToolParams{Meta: sdk.Meta{"progressToken": "run"}, Name: "evolution_evolve_strategy", Arguments: in})
	require.NoError(t, err)
	run, err := harness.Decode[lab.RunView]("evolution_evolve_strategy", result)
	require.NoError(t, err)
	require.Equal(t, lab.Completed, run.Status)
	require.Eventually(t, func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.done) > 0 && int(l.done[len(l.done)-1]) == in.Generations
	}, 10*time.Second, 10*time.Millisecond)
	assert.IsIncreasing(t, l.done)
	l.done = nil
	return run
}

func TestAQueuedRunSendsItsProgress(t *testing.T) {
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	e2e.PostBars(t, agent.Client, "symbol=PLANTED&synthetic=true", e2e.PlantedBars())
	run := connectWithProgress(t, agent.Client).evolve(t, e2e.Evolving("PLANTED", 200, 3, 100))
	assert.Contains(t, run.Warnings[0], "synthetic")
	assert.Equal(t, run.TotalGraveyard, len(run.Graveyard)+run.GraveyardOmitted)
}

func TestAnAgentBacktestsAndEvolvesOnRealBarsWithNoKeyAndNoNetwork(t *testing.T) {
	file := string(testenv.CorpusFile(t, "btcusdt_1h_2020_2025.csv"))
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	e2e.PostBars(t, agent.Client, "symbol=BTCUSDT&timeframe=1h", file)
	session := connectWithProgress(t, agent.Client)
	window := market.Window{Days: 2000}
	fetched := e2e.Call[market.Fetched](t, session.Session, "evolution_fetch_market_data", market.FetchInput{Symbol: "BTCUSDT", Window: window})

	tested := e2e.Call[lab.Backtested](t, session.Session, "evolution_run_backtest",
		lab.BacktestInput{Pattern: json.RawMessage(pattern.Example), Window: window, IncludeTrades: true})
	assert.Equal(t, fetched.BarsHash, tested.BarsHash)
	require.Greater(t, tested.TradeCount, 100)
	var pnl float64
	for _, trade := range *tested.Trades {
		pnl += trade.ExitPrice - trade.EntryPrice - 0.001*(trade.ExitPrice+trade.EntryPrice)
	}
	assert.InDelta(t, pnl, tested.TotalPnL, 1e-4)
	lastRow := strings.Split(file[strings.LastIndex(strings.TrimSpace(file), "\n")+1:], ",")
	var lastClose float64
	require.NoError(t, json.Unmarshal([]byte(lastRow[4]), &lastClose))
	const firstOpen = 10323.89
	assert.InDelta(t, 0.999*lastClose-1.001*firstOpen, tested.BuyAndHold.TotalPnL, 1e-6)

	in := e2e.Evolving("BTCUSDT", 365, 5, 200)
	run := session.evolve(t, in)
	assert.Equal(t, lab.Search, run.Generator)
	assert.Equal(t, 1000, run.Trials)
	assert.NotNil(t, run.DeflatedSharpe)
	assert.NotNil(t, run.Overfitting)
	assert.NotNil(t, run.OverfitLoss)
	assert.Equal(t, run.Outcome, session.evolve(t, in).Outcome, "the same seed and bars")
	t.Log(run.Verdict)

	page := e2e.Call[json.RawMessage](t, session.Session, "evolution_get_log", lab.LogInput{RunID: run.RunID})
	assert.Less(t, len(page), 50_000, "an agent's context can hold the default")
	whole := e2e.Call[lab.Log](t, session.Session, "evolution_get_log", lab.LogInput{RunID: run.RunID, GraveyardLimit: new(run.Trials)})
	assert.Equal(t, 2, whole.TotalRuns)
	require.Len(t, whole.Runs[0].Graveyard, run.Trials-run.TotalGraduated)
	for _, h := range whole.Runs[0].Graveyard {
		require.NotEmpty(t, h.Reason)
	}
	assert.True(t, e2e.Call[struct{ Verified bool }](t, session.Session, "verify_audit_chain", harness.None{}).Verified)
}

// withModel gives a server the stand-in for its model.
func withModel(options harness.Options, model *claudetest.Server) harness.Options {
	options.Flags = append(options.Flags, "--llm-url", model.URL)
	options.Env = append(options.Env, "ANTHROPIC_API_KEY="+claudetest.Key)
	return options
}

func proposing(hours ...int) claudetest.Reply {
	patterns := make([]string, len(hours))
	for i, hour := range hours {
		patterns[i] = e2e.AfterHour(hour)
	}
	return claudetest.Answer(`{"patterns": [` + strings.Join(patterns, ",") + `]}`)
}

func TestARunIsCancelledFromAnotherReplicaAndOutlivesItsOwn(t *testing.T) {
	databaseURL, _ := e2e.NewPostgres(t)
	model := claudetest.New(t)
	options := withModel(e2e.ReplicaOptions(databaseURL), model)
	first := e2e.Serve(t, options)
	agent := e2e.NewAgent(t, e2e.NewTeam(t, first))
	e2e.PostBars(t, agent.Client, "symbol=PLANTED", e2e.PlantedBars())
	in := e2e.Evolving("PLANTED", 200, 2, 2)
	in.WaitSeconds = new(0)
	stall := func(replies ...claudetest.Reply) lab.RunView {
		asked := len(model.Requests()) + len(replies)
		model.Queue(replies...)
		run := e2e.REST[lab.RunView](t, agent.Client, http.MethodPost, "lab/runs", in)
		require.Equal(t, lab.Running, run.Status)
		require.Eventually(t, func() bool { return len(model.Requests()) == asked }, time.Minute, 20*time.Millisecond)
		return run
	}
	hungUp := make(chan struct{})
	unwanted := stall(func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		close(hungUp)
	})
	wanted := stall(proposing(12, 3), claudetest.Hang())

	second := agent.On(e2e.Serve(t, options))
	assert.Equal(t, lab.Cancelled, e2e.REST[lab.RunView](t, second, http.MethodPost, "lab/runs/"+unwanted.RunID+"/cancel", nil).Status)
	select {
	case <-hungUp:
	case <-time.After(time.Minute):
		t.Fatal("the first replica went on with a cancelled run")
	}

	series := e2e.REST[market.Listing](t, second, http.MethodGet, "bars", nil).Series[0]
	e2e.REST[harness.None](t, second, http.MethodDelete, "bars/"+series.SeriesID, nil)
	model.Queue(proposing(5))
	first.Kill()
	var run lab.RunView
	require.Eventually(t, func() bool {
		run = e2e.REST[lab.Log](t, second, http.MethodGet, "lab/runs?limit=1", nil).Runs[0]
		return run.Status != lab.Running
	}, 2*time.Minute, 250*time.Millisecond)
	assert.Equal(t, lab.Completed, run.Status)
	assert.Equal(t, wanted.BarsHash, run.BarsHash)
	assert.Equal(t, 3, run.Trials)
	require.Len(t, run.Graduated, 1)
	assert.Equal(t, "After 12", run.Graduated[0].PatternName)
}

func TestAStoppingServerAnswersAWaitingCallAndFinishesItsRunLater(t *testing.T) {
	model := claudetest.New(t)
	server := e2e.Serve(t, withModel(harness.Options{}, model))
	agent := e2e.NewAgent(t, e2e.NewTeam(t, server))
	e2e.PostBars(t, agent.Client, "symbol=PLANTED", e2e.PlantedBars())
	model.Queue(claudetest.Hang(), proposing(12))
	var calling sync.WaitGroup
	calling.Go(func() {
		run, err := harness.REST[lab.RunView](t.Context(), agent.Client, http.MethodPost, "lab/runs", e2e.Evolving("PLANTED", 200, 1, 1))
		assert.NoError(t, err)
		assert.Equal(t, lab.Running, run.Status)
	})
	require.Eventually(t, func() bool { return len(model.Requests()) == 1 }, time.Minute, 20*time.Millisecond)
	require.NoError(t, server.Restart())
	calling.Wait()
	require.Eventually(t, func() bool {
		return e2e.REST[lab.Log](t, agent.On(server), http.MethodGet, "lab/runs", nil).Runs[0].Status == lab.Completed
	}, time.Minute, 250*time.Millisecond)
}
