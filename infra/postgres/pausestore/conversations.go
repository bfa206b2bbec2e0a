package pausestore

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/ballast-desk/ballast/domain/pause/chat"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Conversations stores the turns of the Pause page.
type Conversations struct{}

type turnRow struct {
	MemberID string
	BookID   string
	Key      string
	SaidAt   time.Time
	Message  string
	Reply    []byte
}

func (turnRow) TableName() string { return "conversation_turns" }

func turnsOf(ctx context.Context, thread chat.Thread) *gorm.DB {
	return postgres.Tx(ctx).Model(&turnRow{}).Where("member_id = ? AND book_id = ?", thread.MemberID, thread.BookID)
}

// AddTurn stores a message unless its key is taken. It then drops the oldest turns, so that at most keep remain.
func (Conversations) AddTurn(ctx context.Context, thread chat.Thread, turn chat.Turn, keep int) (bool, error) {
	row := turnRow{MemberID: thread.MemberID, BookID: thread.BookID, Key: turn.Key, SaidAt: turn.At, Message: turn.Message}
	added := postgres.Tx(ctx).Clauses(clause.OnConflict{DoNothing: true}).Omit("reply").Create(&row)
	if added.Error != nil || added.RowsAffected == 0 {
		return false, added.Error
	}
	older := turnsOf(ctx, thread).Select("key").Order("position DESC").Offset(keep)
	return true, turnsOf(ctx, thread).Where("key IN (?)", older).Delete(&turnRow{}).Error
}

// SaveReply completes a turn, if it is still there.
func (Conversations) SaveReply(ctx context.Context, thread chat.Thread, key string, reply chat.Reply) error {
	document, err := json.Marshal(reply)
	if err != nil {
		return fmt.Errorf("encode a reply: %w", err)
	}
	return turnsOf(ctx, thread).Where("key = ?", key).Update("reply", document).Error
}

// Turns lists a conversation, oldest first.
func (Conversations) Turns(ctx context.Context, thread chat.Thread) ([]chat.Turn, error) {
	var rows []turnRow
	if err := turnsOf(ctx, thread).Order("position").Find(&rows).Error; err != nil {
		return nil, err
	}
	turns := make([]chat.Turn, len(rows))
	for i, row := range rows {
		turns[i] = chat.Turn{Key: row.Key, At: row.SaidAt, Message: row.Message}
		if row.Reply == nil {
			continue
		}
		if err := json.Unmarshal(row.Reply, &turns[i].Reply); err != nil {
			return nil, fmt.Errorf("decode a reply: %w", err)
		}
	}
	return turns, nil
}

// ClearTurns deletes a conversation.
func (Conversations) ClearTurns(ctx context.Context, thread chat.Thread) error {
	return turnsOf(ctx, thread).Delete(&turnRow{}).Error
}
