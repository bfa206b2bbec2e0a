package reports

import (
	"time"

	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/review"
)

func showReview(v *web.Visit) error {
	r, err := web.Call(v, review.Get, review.Input{InBook: v.InBook(), Week: v.Query("week")})
	if err != nil {
		return err
	}
	return v.Render("Weekly review", reviewPage(v, r))
}

// daysFrom moves a date of the review.
func daysFrom(date string, days int, layout string) string {
	day, _ := time.Parse(time.DateOnly, date) // the review wrote it
	return day.AddDate(0, 0, days).Format(layout)
}

// weekTradesURL opens the live trades of the week that starts so many days after the review's.
func weekTradesURL(v *web.Visit, r review.Review, days int) string {
	return v.URL("/trades", "provenance", "live", "start", daysFrom(r.Week, days, time.DateOnly), "end", daysFrom(r.LastDay, days, time.DateOnly))
}
