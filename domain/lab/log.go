package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/op"
)

// LogInput asks for the latest runs, or for one.
type LogInput struct {
	RunID  string `json:"run_id,omitempty" doc:"Read this run, with a page of its graveyard."`
	Limit  int    `json:"limit,omitempty" default:"10" minimum:"1" maximum:"100" doc:"The most runs to list."`
	Cursor string `json:"cursor,omitempty" maxLength:"2000" doc:"The next_cursor of the page before."`

	GraveyardLimit  *int         `json:"graveyard_limit,omitempty" default:"20" minimum:"0" maximum:"5000" doc:"With run_id, the most eliminated patterns to list. Each is over 1 kB; 5000 lists them all."`
	GraveyardOffset int          `json:"graveyard_offset,omitempty" minimum:"0" maximum:"5000" doc:"With run_id, how many of them to skip: the graveyard_next_offset of the page before."`
	GraveyardCause  evolve.Cause `json:"graveyard_cause,omitempty" enum:"too_few_trades,unprofitable,redundant,outranked,holdout_too_few_trades,holdout_unprofitable,holdout_within_luck,holdout_market_drift" doc:"With run_id, only those with this key of eliminated_by."`
}

// Log is a page of a team's runs.
type Log struct {
	Runs      []RunView `json:"runs" doc:"Newest first."`
	TotalRuns int       `json:"total_runs" doc:"All of the team's."`
	op.Page
	GraveyardNextOffset int    `json:"graveyard_next_offset,omitempty" doc:"With run_id, the graveyard_offset of the next page, if there is one."`
	Note                string `json:"note,omitempty" doc:"What was left out, and how to read it."`
}

// GetLog reads the run log.
var GetLog = op.Define[LogInput, Log](op.Definition{
	Name: "evolution_get_log", Title: "Read the run log",
	Description: "The team's runs of evolution, newest first, with their status, totals and graduates. Given a run_id, that run with a page of its graveyard too, finalists first.",
	Scope:       op.ScopeLab, Tool: true, Staged: true,
	Method: http.MethodGet, Path: "/lab/runs",
})

func (s *Service) getLog(ctx context.Context, call *op.Call, in LogInput) (Log, error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return Log{}, err
	}
	var counts RunCounts
	var revisions []Revision
	err = call.Transact(ctx, func(ctx context.Context) (err error) {
		if counts, err = s.Store.CountRuns(ctx, call.Now); err != nil || in.RunID != "" {
			return err
		}
		revisions, err = s.Store.Revisions(ctx, before, in.Limit+1)
		return err
	})
	if err != nil {
		return Log{}, err
	}
	log := Log{TotalRuns: counts.All}
	if in.RunID != "" {
		filter := GraveyardFilter{RunID: in.RunID, Cause: in.GraveyardCause, Offset: in.GraveyardOffset, Limit: *in.GraveyardLimit}
		view, err := s.viewOf(ctx, call.Actor.TeamID, filter)
		log.show(view, filter)
		return log, err
	}
	revisions, log.Page = op.CutPage(revisions, in.Limit, func(r Revision) string { return r.RunID })
	log.Runs, err = s.loggedRuns(ctx, call.Actor.TeamID, revisions)
	return log, err
}

// show makes the log that of one run, and says so if its graveyard goes on.
func (l *Log) show(run RunView, filter GraveyardFilter) {
	l.Runs = []RunView{run}
	total := run.TotalGraveyard
	if filter.Cause != "" {
		total = run.EliminatedBy[filter.Cause]
	}
	if next := filter.Offset + len(run.Graveyard); len(run.Graveyard) > 0 && next < total {
		l.GraveyardNextOffset = next
		l.Note = fmt.Sprintf("This lists eliminated patterns %d to %d of %d. For more, ask again with graveyard_offset %d; "+
			"graveyard_limit %d lists them all, at over 1 kB each.", filter.Offset+1, next, total, next, total)
	}
}

// entry is a run in the log.
type entry struct {
	Revision int     `json:"revision"`
	Run      RunView `json:"run"`
}

// loggedRuns reads runs from the log. It reads any entry that is missing or out of date from Postgres, and logs it again.
func (s *Service) loggedRuns(ctx context.Context, teamID string, revisions []Revision) ([]RunView, error) {
	ids := make([]string, len(revisions))
	for i, revision := range revisions {
		ids[i] = revision.RunID
	}
	entries, logErr := s.Log.LoggedRuns(ctx, teamID, ids)
	if logErr != nil {
		s.Logger.WarnContext(ctx, "the run log was read from Postgres instead", "cause", logErr)
	}
	views := make([]RunView, len(revisions))
	for i, revision := range revisions {
		var logged entry
		if logErr == nil && json.Unmarshal(entries[i], &logged) == nil && logged.Revision == revision.Number {
			views[i] = logged.Run
			continue
		}
		var run Run
		err := s.read(ctx, teamID, func(ctx context.Context) (err error) {
			run, err = s.Store.RunByID(ctx, revision.RunID)
			return err
		})
		if err != nil {
			return nil, err
		}
		if views[i] = run.brief(); logErr == nil {
			s.logRun(ctx, run)
		}
	}
	return views, nil
}

func (r Run) brief() RunView {
	r.Outcome.Survivors = nil
	return r.view(nil)
}

// logRun only warns if it fails, since the run is already stored in Postgres.
func (s *Service) logRun(ctx context.Context, run Run) {
	document, err := json.Marshal(entry{Revision: run.Revision, Run: run.brief()})
	if err == nil {
		err = s.Log.LogRun(ctx, run.Starter.TeamID, run.ID, document)
	}
	if err != nil && ctx.Err() == nil {
		s.Logger.WarnContext(ctx, "a run was not logged in Redis", "run_id", run.ID, "cause", err)
	}
}
