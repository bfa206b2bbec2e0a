package jobs

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// A task's job stays marked as running if its replica dies, or cannot reach Postgres to say how it ended. River
// retries such a job only after taskTimeout. So any job that has run for a while gets one backup job, which does the
// same task. If the first job is in fact alive, its backup only repeats it, which every task must allow.
const (
	backupAfter    = 45 * time.Second
	backupInterval = 10 * time.Second
	// maxRunningJobs is the most that River lists at once.
	maxRunningJobs = 10_000
)

func keepAddingBackups(ctx context.Context, client *river.Client[*sql.Tx], logger *slog.Logger) {
	for {
		if err := addBackups(ctx, client); err != nil && ctx.Err() == nil {
			logger.WarnContext(ctx, "abandoned jobs were not looked for", "cause", err.Error())
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(backupInterval):
		}
	}
}

func addBackups(ctx context.Context, client *river.Client[*sql.Tx]) error {
	ctx, cancel := context.WithTimeout(ctx, backupInterval)
	defer cancel()
	running, err := client.JobList(ctx, river.NewJobListParams().Kinds(taskArgs{}.Kind()).States(rivertype.JobStateRunning).First(maxRunningJobs))
	if err != nil {
		return fmt.Errorf("list the running jobs: %w", err)
	}
	for _, job := range running.Jobs {
		if time.Since(*job.AttemptedAt) < backupAfter {
			continue
		}
		var args taskArgs
		if err := json.Unmarshal(job.EncodedArgs, &args); err != nil {
			return fmt.Errorf("read job %d: %w", job.ID, err)
		}
		args.BackupOf = fmt.Sprintf("%d@%d", job.ID, job.AttemptedAt.Unix())
		if _, err := client.Insert(ctx, args, &river.InsertOpts{Queue: job.Queue, UniqueOpts: river.UniqueOpts{ByArgs: true}}); err != nil {
			return fmt.Errorf("add a backup of job %d: %w", job.ID, err)
		}
	}
	return nil
}
