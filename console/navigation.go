package console

import "strings"

type navGroup struct {
	title string
	items []navItem
}

// navItem is a section of the console: its first page, and all those below its path.
type navItem struct {
	title, path string
	// icon is an SVG path, stroked on a grid of 16.
	icon string
}

// navigation is the sidebar. Its first item is a team's home.
var navigation = []navGroup{
	{"", []navItem{
		{"Overview", "/overview", "M2.5 2.5h4.5v6H2.5zM9 2.5h4.5V6H9zM9 8h4.5v5.5H9zM2.5 10.5H7v3H2.5z"},
	}},
	{"Memory", []navItem{
		{"Trades", "/trades", "M5 1.5v2.5M5 11v3.5M3.5 4h3v7h-3zM11 3v3M11 10.5v2M9.5 6h3v4.5h-3z"},
		{"Recall", "/recall", "M2.5 8a5.5 5.5 0 1 0 1.6-3.9L2.5 5.7M2.5 2.7v3h3M8 5.2V8l2 1.3"},
		{"Plans", "/plans", "M3.5 14V2.5M3.5 3h9l-2 3 2 3h-9"},
		{"Import", "/import", "M8 10.2V2M4.8 5.2 8 2l3.2 3.2M2.5 10.5v3h11v-3"},
	}},
	{"Reports", []navItem{
		{"Calendar", "/calendar", "M2.5 3.5h11v10h-11zM2.5 6.5h11M5.5 2v2.5M10.5 2v2.5"},
		{"Strategies", "/strategies", "M2 13.5h12M4 13.5V8M8 13.5v-11M12 13.5V6"},
		{"Behaviour", "/behaviour", "M1.5 8h3l2-5 3 10 2-5h3"},
		{"Replay", "/replay", "M8 4 2.5 8 8 12zM14 4 8.5 8 14 12z"},
	}},
	{"Gate", []navItem{
		{"Check", "/check", "M8 1.5l5.5 2v4c0 3.5-2.5 5.8-5.5 7-3-1.2-5.5-3.5-5.5-7v-4zM5.7 7.8l1.7 1.7 3-3.2"},
		{"Pause", "/pause", "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12M6.5 5.8v4.4M9.5 5.8v4.4"},
		{"Inbox", "/inbox", "M2 9l1.8-6h8.4L14 9v4H2zM2 9h3.5l1 1.7h3l1-1.7H14"},
		{"Policy", "/policy", "M8 2v11.5M5 13.5h6M3.5 4h9M3.5 4l-2 5h4zM12.5 4l-2 5h4z"},
		{"Paper", "/paper", "M3.5 2h6l3 3v9h-9zM9.5 2v3h3M6 8.5h4M6 11h4"},
	}},
	{"Research", []navItem{
		{"Validate", "/validate", "M2 2v12h12M4.5 8.5 7 11l6-6.5"},
		{"Lab", "/lab", "M5.5 2h5M6.5 2v4.2L2.7 12.6c-.4.7.1 1.4.8 1.4h9c.7 0 1.2-.7.8-1.4L9.5 6.2V2M4.3 10h7.4"},
		{"Constitution", "/constitution", "M3 12.5v-9A1.5 1.5 0 0 1 4.5 2H13v9H4.5a1.5 1.5 0 0 0 0 3H13M6 5h4M6 7.5h2.5"},
	}},
	{"Proof", []navItem{
		{"Decisions", "/decisions", "M4 5.5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3v5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3M8 4h5.5M8 12h5.5M8 8h3.5"},
		{"Audit", "/audit", "M6.2 9.8l3.6-3.6M7 4.5l1.3-1.3a3.1 3.1 0 0 1 4.5 4.5L11.5 9M9 11.5l-1.3 1.3a3.1 3.1 0 0 1-4.5-4.5L4.5 7"},
		{"Exports", "/exports", "M8 2v8M4.8 7 8 10.2 11.2 7M2.5 10.5v3h11v-3"},
	}},
	{"Desk", []navItem{
		{"Agents", "/agents", "M3 5.5h10v7.5H3zM8 5.5v-3M6 8.5v1.5M10 8.5v1.5M1 9.2h2M13 9.2h2"},
		{"Team", "/team", "M6 7.5a2.3 2.3 0 1 0 0-4.6 2.3 2.3 0 0 0 0 4.6M1.5 13.5c0-5 9-5 9 0M11 3a2.3 2.3 0 0 1 0 4.4M12.5 10c1.3.6 2 1.8 2 3.5"},
		{"Settings", "/settings", "M2 4.5h6M11 4.5h3M2 11.5h3M8 11.5h6M8 3h3v3H8zM5 10h3v3H5z"},
	}},
}

// section is the item that the request's address lies under, else the home.
func (v *visit) section() navItem {
	here := strings.TrimPrefix(v.request().URL.Path, teamURL(v.team.Team)) + "/"
	for _, group := range navigation {
		for _, item := range group.items {
			if strings.HasPrefix(here, item.path+"/") {
				return item
			}
		}
	}
	return navigation[0].items[0]
}

func teamHome(v *visit) error { return v.redirect(v.url(navigation[0].items[0].path)) }

func home(v *visit) error {
	if len(v.account.Teams) == 0 {
		return v.redirect("/teams/new")
	}
	return v.redirect(teamURL(v.account.Teams[0].Team))
}
