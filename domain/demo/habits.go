package demo

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

const habitsBook, badHour = "habits", 19

// addHabits imports a day trader's record in which one hour loses, so that Behaviour has a rule to propose.
func (s *seeder) addHabits(ctx context.Context, end time.Time) error {
	if taken, err := s.isTaken(ctx, habitsBook); taken || err != nil {
		return err
	}
	_, err := team.CreateBook.Call(ctx, s.runner, s.owner, team.CreateBookInput{Name: habitsBook, BookSettings: team.BookSettings{StartingEquity: new(rounded(50_000, 0))}})
	if err != nil && !op.Is(err, op.Conflict) {
		return err
	}
	in := op.InBook{Book: habitsBook}
	if imported, err := intake.ListImports.Call(ctx, s.runner, s.owner, intake.ListInput{InBook: in}); err != nil || len(imported.Imports) > 0 {
		return err
	}
	const days, shares = 40, 100
	random := rand.New(rand.NewPCG(1, 1))
	file := bytes.NewBufferString("symbol,side,strategy,entry_time,exit_time,entry_price,exit_price,quantity,net_pnl\n")
	for day := -days; day < 0; day++ {
		for hour := badHour - 3; hour <= badHour; hour++ {
			cents := 20 + int(60*random.NormFloat64())
			if hour == badHour {
				cents -= 70
			}
			opened := end.UTC().Truncate(24*time.Hour).AddDate(0, 0, day).Add(time.Duration(60*hour+random.IntN(40)) * time.Minute)
			fmt.Fprintf(file, "QQQ,long,Scalp,%s,%s,500,%.2f,%d,%d\n",
				opened.Format(time.RFC3339), opened.Add(10*time.Minute).Format(time.RFC3339), 500+float64(cents)/100, shares, cents*shares/100)
		}
	}
	upload := intake.ImportInput{Upload: intake.Upload{File: file.Bytes()}}
	upload.InBook = in
	_, err = intake.ImportTrades.Call(ctx, s.runner, s.owner, upload)
	return err
}
