package alert

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// ReviewInterval is how soon after a week ends its review is sent.
const ReviewInterval = 10 * time.Minute

// Review is what a channel is told of one book's week.
type Review struct {
	// Lines are plain sentences.
	Lines []string
	// Path is the review's page, without the team or the book.
	Path string
	// Data must encode as a JSON object.
	Data any
}

// SendReviews queues the review of each book's last week, once, for the channels that existed when that week ended.
func (s *Service) SendReviews(ctx context.Context) error {
	return s.eachTeam(ctx, func(teamID string) error {
		var channels []Channel
		var books []op.Book
		err := s.read(ctx, teamID, func(ctx context.Context) (err error) {
			if channels, err = s.Store.Channels(ctx, false); err == nil {
				books, err = s.Books.AllBooks(ctx)
			}
			return err
		})
		for _, book := range books {
			err = errors.Join(err, s.sendReview(ctx, teamID, book, channels))
		}
		return err
	})
}

func (s *Service) sendReview(ctx context.Context, teamID string, book op.Book, channels []Channel) error {
	now := s.Clock.Now()
	local := now.In(book.Zone)
	monday := time.Date(local.Year(), local.Month(), local.Day()-(int(local.Weekday())+6)%7-7, 0, 0, 0, 0, time.UTC)
	start, end := op.InZone(monday, book.Zone), op.InZone(monday.AddDate(0, 0, 7), book.Zone)
	key, week := "review/"+book.ID, monday.Format(time.DateOnly)
	isOwed := func(c Channel) bool { return c.wants(ReviewWeekly) && c.CreatedAt.Before(end) && c.Told[key] < week }
	if !slices.ContainsFunc(channels, isOwed) {
		return nil
	}
	review, err := op.ReadBook(ctx, s.runner, teamID, book.Name, func(ctx context.Context, call *op.Call) (*Review, error) {
		return s.Review(ctx, call, start)
	})
	if err != nil {
		return err
	}
	a := Alert{ID: stableID(key, week), Type: ReviewWeekly, At: now, Book: book.Name}
	if review != nil {
		lines := make([]string, len(review.Lines))
		for i, line := range review.Lines {
			lines[i] = oneLine(line)
		}
		a.Text, a.Path = strings.Join(lines, "\n"), pagePath(review.Path, book.Name)
		if a.Figures, err = json.Marshal(review.Data); err != nil {
			return err
		}
	}
	return s.write(ctx, teamID, func(ctx context.Context) error {
		channels, err := s.Store.Channels(ctx, true)
		for _, c := range channels {
			if !isOwed(c) {
				continue
			}
			if c.Told[key] = week; review != nil {
				s.Store.AddDelivery(ctx, c.add(a))
			}
			s.Store.SaveChannel(ctx, c)
		}
		return err
	})
}
