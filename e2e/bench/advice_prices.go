package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/ballast-desk/ballast/e2e/bench/prices"
	"github.com/ballast-desk/ballast/testenv"
)

// measurePrices compares the verdict with simpler rules on the corpus's bars, without a server.
func measurePrices(ctx context.Context, b *bench) error {
	corpus := testenv.Corpus.Find()
	if corpus == "" {
		fmt.Println("\nSkipped:", testenv.Corpus)
		return nil
	}
	var tuning, heldOut []prices.Period
	for _, m := range prices.Markets {
		first, second, err := m.Halves(ctx, corpus)
		if err != nil {
			return err
		}
		tuning, heldOut = append(tuning, first), append(heldOut, second)
	}
	b.compareRules("Tuning", tuning)
	b.compareRules("Held out", heldOut)
	return nil
}

// compareRules prints each rule's net R and deepest drawdown in a period of each market.
func (r *report) compareRules(title string, periods []prices.Period) {
	rules := append(slices.Clone(prices.Simple), prices.Verdict)
	headings := []string{title, "Signals"}
	for _, rule := range rules {
		headings = append(headings, rule.Name)
	}
	r.table(headings...)
	results, signals := make([][]prices.Result, len(rules)), 0
	for m, p := range periods {
		cells := []string{fmt.Sprintf("%s, %s", prices.Markets[m].Name, p), fmt.Sprint(p.Trades())}
		for i, rule := range rules {
			result := p.Follow(rule)
			results[i], cells = append(results[i], result), append(cells, fmt.Sprintf("%+.0f (%.0f)", result.Net, result.Drawdown))
		}
		r.row(cells...)
		signals += p.Trades()
	}
	totals, leads := []string{"All", fmt.Sprint(signals)}, []string{"The verdict's lead", ""}
	for i, each := range results {
		var net, deepest float64
		for _, result := range each {
			net, deepest = net+result.Net, max(deepest, result.Drawdown)
		}
		if totals = append(totals, fmt.Sprintf("%+.0f (%.0f)", net, deepest)); i < len(prices.Simple) {
			lead, standardError := prices.Lead(results[len(rules)-1], each)
			leads = append(leads, fmt.Sprintf("%+.0f ± %.0f", lead, standardError))
		}
	}
	r.row(totals...)
	r.row(append(leads, "")...)
}
