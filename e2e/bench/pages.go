package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/e2e/harness"
)

// The targets, as multiples of the floor. Replay asks the gate about every trade, so it is timed in one round of replayEvery.
const pageTarget, replayTarget, replayEvery = 50, 2000, 10

// wholeConduct reads every position, where the tab itself shows the latest.
const wholeConduct = "/conduct?all=true"

// heavy pages are held to Replay's target, and timed as seldom.
func heavy(name string) bool { return name == "/replay" || name == wholeConduct }

// suggestions is the list under the search box, which is only a part of a page.
const suggestions = "/search/suggestions?q="

var (
	sidebar = regexp.MustCompile(`(?s)<nav aria-label="Sections">.*?</nav>`)
	tabs    = regexp.MustCompile(`(?s)<nav class="tabs".*?</nav>`)
	link    = regexp.MustCompile(`<a href="([^"]+)"`)
)

// measurePages times every section and tab, a timeline and search in the large book. It shares the memory scenario's data.
func measurePages(ctx context.Context, b *bench) (err error) {
	server, err := b.serve("memory")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	large, err := b.loadBook(ctx, server, b.keptAccount(), b.Trades)
	if err != nil {
		return err
	}
	if err := server.Restart(); err != nil {
		return err
	}
	owner, err := server.SignIn(ctx, b.keptAccount())
	if err != nil {
		return err
	}
	session, err := large.agent.On(server).Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	home := "/t/" + owner.Team
	paths, err := sidebarPaths(ctx, owner, home+"/settings")
	if err != nil {
		return err
	}

	// Search is timed for a word that most trades have, and for one that none has.
	paths = append(paths, home+wholeConduct, home+"/decisions/view?id="+tradeID(0), home+"/search?q="+mainMarket.symbol, home+"/search?q=nowhere", home+suggestions+"nowhere")

	random := rand.New(rand.NewPCG(b.Seed, b.Seed))
	// The floor, and remember_trade, which gives the pages new trades to take in.
	calls := memoryCalls(session, large.trades, random)
	floor, probes := calls[0].probe, []*probe{calls[0].probe, calls[1].probe}
	pages, cold := map[string]*probe{}, map[string]time.Duration{}
	for _, path := range paths {
		pages[path] = pageProbe(owner, path)
		if cold[path], err = pages[path].once(ctx); err != nil {
			return err
		}
		if heavy(strings.TrimPrefix(path, home)) {
			probes = append(probes, pages[path].oneRoundIn(replayEvery))
		} else {
			probes = append(probes, pages[path])
		}
	}
	if err := interleave(ctx, random, b.Rounds, probes); err != nil {
		return err
	}

	b.table(fmt.Sprintf("Page, at %d trades", b.Trades), "Median", "p99", "To the floor", "First after a start")
	b.row(calls[0].name, ms(floor.median()), ms(floor.percentile(99)), "", "")
	for _, path := range paths {
		name, page, target := strings.TrimPrefix(path, home), pages[path], float64(pageTarget)
		if heavy(name) {
			target = replayTarget
		}
		b.row(name, ms(page.median()), ms(page.percentile(99)), b.atMost(name+" to the floor", page.median()/floor.median(), target, "x"), ms(milliseconds(cold[path])))
	}
	used, err := server.Memory()
	if err != nil {
		return err
	}
	fmt.Printf("\nThe server's peak memory: %s.\n", b.atMost("the server's peak memory", megabytes(used.Peak), maxServerMB, "MB"))
	return nil
}

// oneRoundIn stands in for a slow probe among the others, and times it in every nth round.
func (p *probe) oneRoundIn(n int) *probe {
	round := 0
	return &probe{once: func(ctx context.Context) (time.Duration, error) {
		if round++; round%n != 0 {
			return 0, nil
		}
		took, err := p.once(ctx)
		if round > warmUpRounds {
			p.times = append(p.times, took)
		}
		return took, err
	}}
}

// sidebarPaths reads the pages from the console itself, so that a new one is timed too.
func sidebarPaths(ctx context.Context, person harness.Person, anyPage string) (paths []string, err error) {
	page, err := fetchPage(ctx, person, anyPage)
	if err != nil {
		return nil, err
	}
	for _, match := range link.FindAllSubmatch(sidebar.Find(page), -1) {
		section, err := fetchPage(ctx, person, string(match[1]))
		if err != nil {
			return nil, err
		}
		found := link.FindAllSubmatch(tabs.Find(section), -1)
		if found == nil {
			found = append(found, match)
		}
		for _, tab := range found {
			paths = append(paths, string(tab[1]))
		}
	}
	return paths, atLeast("the sidebar's pages", len(paths), 1)
}

// pageProbe times a page up to its last byte. One that is not inside the console, as the sign-in is not, ends the run.
func pageProbe(person harness.Person, path string) *probe {
	return &probe{once: func(ctx context.Context) (time.Duration, error) {
		started := time.Now()
		page, err := fetchPage(ctx, person, path)
		took := time.Since(started)
		if err == nil && !sidebar.Match(page) && !strings.Contains(path, suggestions) {
			err = fmt.Errorf("%s has no sidebar", path)
		}
		return took, err
	}}
}

func fetchPage(ctx context.Context, person harness.Person, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, person.URL+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Cookie", "ballast_session="+person.Token)
	response, err := harness.Client{}.HTTP().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", path, response.Status)
	}
	return io.ReadAll(response.Body)
}
