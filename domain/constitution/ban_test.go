package constitution_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestABanThatCouldNeverMatchIsRefusedWithItsLesson(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for pattern, reason := range map[string]string{`Buy("SPY")`: "strings are not scanned", "// todo": "comments are not scanned", "Set*": "wildcards", "()": "needs a name"} {
		in := lesson("Why.", constitution.High)
		in.NewBan = pattern
		_, err := try(d, constitution.AddLesson, in)
		require.ErrorContains(t, err, reason)
		assert.Equal(t, "new_ban", op.AsError(err).Field)
	}
	assert.Empty(t, d.descriptions(constitution.ListLessonsInput{}))
	assert.Zero(t, d.events("lesson.added"))
}

func TestABanInProseIsKeptWithAWordThatScansWillHardlyFindIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	added := d.ban("never average down", "It doubled the loss.")
	assert.NotEmpty(t, added.BanID)
	require.Len(t, added.Notes, 1)
	assert.Contains(t, added.Notes[0], "reads as prose")

	imported := must(d, constitution.ImportBans, constitution.BansFile{File: op.Upload(`["Liquidate", "no market orders"]`)})
	require.Len(t, imported.Warnings, 1)
	assert.Contains(t, imported.Warnings[0], `"no market orders" reads as prose`)
}

func TestOneBanCoversEverySpelling(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first, second := d.ban("SetHoldings", "First."), d.ban("set_holdings", "Second.")
	assert.Equal(t, first.BanID, second.BanID)
	assert.Equal(t, []string{"SetHoldings is banned already, by " + first.LessonID + "."}, second.Notes)
	assert.Len(t, must(d, constitution.ListBans, constitution.ListBansInput{}).Bans, 1)
}

func TestOnlyANewLessonBringsALiftedBanBack(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	added := d.ban("SetHoldings", "Weights ignore the stop.")
	lifted := d.lift(added.BanID)
	assert.Equal(t, "The ban on SetHoldings was lifted: The broker now sizes by risk.", lifted.LiftLesson.Description)
	assert.Equal(t, []constitution.BanView{lifted}, must(d, constitution.ListBans, constitution.ListBansInput{Status: constitution.Lifted}).Bans)
	_, err := try(d, constitution.LiftBan, constitution.LiftBanInput{BanID: added.BanID, Reason: "Again."})
	assert.True(t, op.Is(err, op.Conflict), err)

	assert.Empty(t, d.ban("SetHoldings", "Weights ignore the stop.").BanID)
	assert.Zero(t, must(d, constitution.ImportBans, constitution.BansFile{File: op.Upload(`["set_holdings"]`)}).New)
	assert.True(t, d.scan("SetHoldings(1)").Clean)

	again := d.ban("SetHoldings", "It happened again.")
	assert.False(t, d.scan("SetHoldings(1)").Clean)
	assert.NotEqual(t, lifted.LiftLesson.LessonID, d.lift(again.BanID).LiftLesson.LessonID, "each lift has a new lesson")
}

func TestAViolationHasItsPlaceAndLesson(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.ban("Liquidate", "Another ban.")
	added := d.ban("SetHoldings", "Weights ignore the stop.")
	scanned := d.scan("# é SetHoldings\r\nself.set_holdings(x)\r\n")
	assert.Equal(t, []constitution.Violation{{
		Pattern: "SetHoldings", Place: constitution.Place{Line: 2, Column: 6, Content: "self.set_holdings(x)", Offset: 23}, Length: 12, BanID: added.BanID,
		Lesson: &constitution.LessonSummary{LessonID: added.LessonID, StrategyName: "Momentum", Severity: constitution.High, Description: "Weights ignore the stop."},
	}}, scanned.Violations)
	assert.False(t, scanned.Clean)
	assert.Equal(t, 2, scanned.BansChecked)
}

func TestCodeThatCannotBeReadIsNotClean(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.ban("SetHoldings", "Why.")
	scanned := d.scan("s = \"\"\"\nSetHoldings(1)")
	assert.False(t, scanned.Clean)
	require.Len(t, scanned.Problems, 1)
	assert.Contains(t, scanned.Message, "not known to be clean")

	_, err := try(d, constitution.ScanCode, constitution.ScanInput{Code: strings.Repeat("é", 1<<20+1), Language: "python"})
	assert.ErrorContains(t, err, "limit of 2 MiB")
}

func TestABanOrALiftOnOneReplicaBindsTheNextScanOnAnother(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	other, _ := newReplica(t)
	stranger := other.NewDesk(t)
	cleanThere := func(as op.Actor) bool {
		scanned, err := constitution.ScanCode.Call(t.Context(), other.Runner, as, constitution.ScanInput{Code: "SetHoldings(1)", Language: "python"})
		require.NoError(t, err)
		return scanned.Clean
	}
	// The stranger's bans reach the same revision, with another pattern.
	desk{stranger, t, nil}.ban("Liquidate", "Why.")

	assert.True(t, cleanThere(d.Owner))
	added := d.ban("SetHoldings", "Why.")
	assert.False(t, cleanThere(d.Owner))
	assert.True(t, cleanThere(stranger.Owner))
	assert.False(t, cleanThere(d.Owner))
	d.lift(added.BanID)
	assert.True(t, cleanThere(d.Owner))
}

func TestEachScanIsAnEventWithTheHashAndNothingKeepsTheCode(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.ban("abc", "Why.")
	const sha256OfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // FIPS 180-2, appendix B.1
	assert.Equal(t, sha256OfABC, d.scan("abc").CodeSHA256)
	assert.Equal(t, sha256OfABC, d.scan("\uFEFFabc").CodeSHA256)

	keyed := op.WithRequest(t.Context(), op.Request{Channel: op.ChannelREST, IdempotencyKey: "once"})
	_, err := constitution.ScanCode.Call(keyed, d.Runner, d.Owner, constitution.ScanInput{Code: "abc(secret_alpha)", Language: "python"})
	require.NoError(t, err)
	assert.Equal(t, 3, d.events("code.scanned"))
	for _, link := range d.Chain() {
		assert.NotContains(t, string(link.Body), "secret_alpha")
	}
	var kept int
	require.NoError(t, pgtest.DB().Pool().QueryRowContext(t.Context(), `
		SELECT (SELECT count(*) FROM scans s WHERE team_id = $1 AND s::text LIKE '%secret_alpha%')
		     + (SELECT count(*) FROM idempotency_keys WHERE team_id = $1)`, d.Owner.TeamID).Scan(&kept))
	assert.Zero(t, kept)
}

func bansFile(t testing.TB, n int) constitution.BansFile {
	patterns := make([]string, n)
	for i := range patterns {
		patterns[i] = fmt.Sprintf("self.banned%d", i)
	}
	file, err := json.Marshal(patterns)
	require.NoError(t, err)
	return constitution.BansFile{File: file}
}

// BenchmarkScanCode times the whole operation, with its two transactions and its event.
func BenchmarkScanCode(b *testing.B) {
	const line = "        weight = self.risk(price, stop) * 0.5  # sized from the stop\n"
	for _, size := range []int{1_000, 1_000_000} {
		for _, bans := range []int{1, 1000} {
			b.Run(fmt.Sprintf("bytes=%d/bans=%d", size, bans), func(b *testing.B) {
				d, code := newDesk(b), strings.Repeat(line, size/len(line))
				must(d, constitution.ImportBans, bansFile(b, bans))
				require.Equal(b, bans, d.scan(code).BansChecked)
				for b.Loop() {
					d.scan(code)
				}
			})
		}
	}
}

func TestALanguageMustBeChosenOrEvidentAndTheResultNamesIt(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.ban("OrderSend", "It skips the checks.")
	scanned := must(d, constitution.ScanCode, constitution.ScanInput{Code: "#define BUY(x) OrderSend(x)"})
	assert.EqualValues(t, "mql", scanned.Language)
	assert.Equal(t, "1 violation: take the banned code out, and scan again. The code was read as MQL.", scanned.Message)

	_, err := try(d, constitution.ScanCode, constitution.ScanInput{Code: "#define BUY OrderSend"})
	require.Error(t, err)
	assert.Equal(t, "language", op.AsError(err).Field)
	assert.Equal(t, "Clean against 1 ban. The code was read as Python.", d.scan("#define BUY OrderSend").Message)
}

func TestOnlyAnAdminLiftsABanOrSupersedesItsReason(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	banning, plain := d.ban("OrderSend", "It skips the checks."), d.add("Wait for the close.", constitution.Low)
	trader, admin := d.Owner, d.Owner
	trader.Role, admin.Role = op.Trader, op.Admin
	lift := constitution.LiftBanInput{BanID: banning.BanID, Reason: "It is safe now."}

	_, err := constitution.LiftBan.Call(t.Context(), d.Runner, trader, lift)
	assert.True(t, op.Is(err, op.Forbidden))
	_, err = constitution.Supersede.Call(t.Context(), d.Runner, trader, supersession(banning.LessonID, "It is fine."))
	assert.ErrorContains(t, err, `the ban on "OrderSend", so only an admin`)
	_, err = constitution.ImportBans.Call(t.Context(), d.Runner, trader, constitution.BansFile{File: op.Upload(`[]`)})
	require.NoError(t, err)
	assert.Contains(t, d.briefing(), "- OrderSend | After Momentum: It skips the checks.")

	_, err = constitution.Supersede.Call(t.Context(), d.Runner, trader, supersession(plain.LessonID, "Wait for the open."))
	assert.NoError(t, err)
	_, err = constitution.LiftBan.Call(t.Context(), d.Runner, admin, lift)
	assert.NoError(t, err)
}
