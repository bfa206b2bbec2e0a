package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// taskPoll is how long a task may wait for an idle replica to notice it.
const taskPoll = 500 * time.Millisecond

// Task is work that is done when asked for, on one subject of one team. It has a queue to itself.
type Task struct {
	// Name is stored with each job.
	Name string
	// Workers is how many of them a replica does at once.
	Workers int
	// Run must limit its own time, and be harmless to repeat, even while an earlier call goes on. It is
	// called again after a failure, or after the wait that it returns if that is not 0.
	Run func(ctx context.Context, teamID, subjectID string) (again time.Duration, err error)
}

type taskArgs struct {
	Name      string `json:"name"`
	TeamID    string `json:"team_id"`
	SubjectID string `json:"subject_id"`
	// BackupOf names one attempt of another job, so that the attempt gets only one backup.
	BackupOf string `json:"backup_of,omitempty"`
}

func (taskArgs) Kind() string { return "task" }

type taskWorker struct {
	river.WorkerDefaults[taskArgs]
	tasks  map[string]Task
	logger *slog.Logger
}

// taskTimeout is when River cancels a job. No task may take as long.
const taskTimeout = time.Hour

func (*taskWorker) Timeout(*river.Job[taskArgs]) time.Duration { return taskTimeout }

func (w *taskWorker) Work(ctx context.Context, job *river.Job[taskArgs]) error {
	again, err := w.tasks[job.Args.Name].Run(ctx, job.Args.TeamID, job.Args.SubjectID)
	switch {
	case err != nil && ctx.Err() == nil:
		w.logger.ErrorContext(ctx, "a task failed", "task", job.Args.Name, "team_id", job.Args.TeamID, "subject_id", job.Args.SubjectID, "cause", err)
		return err
	case err != nil, again > 0:
		return river.JobSnooze(again)
	default:
		return nil
	}
}

// addTasks gives each task its queue, so that a replica takes only the jobs that it knows.
func addTasks(workers *river.Workers, queues map[string]river.QueueConfig, logger *slog.Logger, tasks []Task) {
	worker := &taskWorker{tasks: map[string]Task{}, logger: logger}
	for _, task := range tasks {
		worker.tasks[task.Name] = task
		queues[task.Name] = river.QueueConfig{MaxWorkers: task.Workers, FetchPollInterval: taskPoll}
	}
	river.AddWorker(workers, worker)
}

// Transactions gives access to the context's open transaction, with the right to write to the queue's tables.
type Transactions interface {
	WithSQLTx(ctx context.Context, work func(*sql.Tx) error) error
}

// Dispatcher asks for tasks. It needs no running [Queue].
type Dispatcher struct {
	client       *river.Client[*sql.Tx]
	transactions Transactions
}

// NewDispatcher does not connect to the database.
func NewDispatcher(pool *sql.DB, transactions Transactions, logger *slog.Logger) (*Dispatcher, error) {
	client, err := river.NewClient(riverdatabasesql.New(pool), &river.Config{Logger: slog.New(warningsOnly{logger.Handler()})})
	if err != nil {
		return nil, fmt.Errorf("set up the job dispatcher: %w", err)
	}
	return &Dispatcher{client: client, transactions: transactions}, nil
}

// Enqueue adds a job in the open transaction: it exists only if that commits.
func (d *Dispatcher) Enqueue(ctx context.Context, task, teamID, subjectID string) error {
	return d.transactions.WithSQLTx(ctx, func(tx *sql.Tx) error {
		if _, err := d.client.InsertTx(ctx, tx, taskArgs{Name: task, TeamID: teamID, SubjectID: subjectID}, &river.InsertOpts{Queue: task}); err != nil {
			return fmt.Errorf("enqueue %s: %w", task, err)
		}
		return nil
	})
}
