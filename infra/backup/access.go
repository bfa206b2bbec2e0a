package backup

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

// Access is one way into the server that a backup holds, and that a restore therefore opens again.
type Access struct {
	// Kind is member, token, invitation, alert_channel, feed, password, second_factor, no_second_factor, recovery_code, session or reset_link.
	Kind string `json:"kind"`
	// Email is its holder's, or that of an invitation's author.
	Email string `json:"email"`
	Team  string `json:"team,omitempty"`
	// Detail is a member's or an invitation's role, or the name of a token, channel or feed.
	Detail string `json:"detail,omitempty"`
	// Count is above 1 where a person has several that are alike, such as sessions.
	Count int `json:"count"`
}

// Revived lists the access that works at the time in this backup, and no longer does in a later one.
// With no later one to compare, it lists all that works, since any of it may have been revoked.
func (b *Backup) Revived(later *Backup, at time.Time) ([]Access, error) {
	working, err := b.access(at)
	if err != nil {
		return nil, err
	}
	if later != nil {
		kept, err := later.access(at)
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(working, func(key accessKey, _ Access) bool { return kept[key].Kind != "" })
	}
	counts := map[Access]int{}
	for _, access := range working {
		counts[access]++
	}
	revived := make([]Access, 0, len(counts))
	for access, count := range counts {
		access.Count = count
		revived = append(revived, access)
	}
	slices.SortFunc(revived, func(a, b Access) int {
		return cmp.Or(cmp.Compare(a.Email, b.Email), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Team, b.Team), cmp.Compare(a.Detail, b.Detail))
	})
	return revived, nil
}

// PendingDeletions names the teams that are to be deleted.
func (b *Backup) PendingDeletions() ([]string, error) {
	slugs, pending := map[string]string{}, []string{}
	err := errors.Join(
		b.eachRow("teams", func(r row) { slugs[r["id"]] = r["slug"] }),
		b.eachRow("team_deletions", func(r row) { pending = append(pending, slugs[r["team_id"]]) }),
	)
	return pending, err
}

// accessKey is the same in two backups only if the access was neither revoked nor changed between them.
type accessKey struct{ kind, id, state string }

func (b *Backup) access(at time.Time) (map[accessKey]Access, error) {
	var failed error
	each := func(table string, visit func(row)) { failed = errors.Join(failed, b.eachRow(table, visit)) }
	working := map[accessKey]Access{}
	add := func(kind, id, state string, holder Access, detail string) {
		working[accessKey{kind, id, state}] = Access{Kind: kind, Email: holder.Email, Team: holder.Team, Detail: detail}
	}

	slugs, factors, users, members := map[string]string{}, map[string]string{}, map[string]Access{}, map[string]Access{}
	each("teams", func(r row) { slugs[r["id"]] = r["slug"] })
	// A factor is identified by when it was confirmed, since rekey changes its stored secret.
	each("second_factors", func(r row) { factors[r["user_id"]] = r["confirmed_at"] })
	each("users", func(r row) {
		user := Access{Email: r["email"]}
		users[r["id"]] = user
		add("password", r["id"], r["password_hash"], user, "")
		if since := factors[r["id"]]; since != "" {
			add("second_factor", r["id"], since, user, "")
		} else {
			add("no_second_factor", r["id"], "", user, "")
		}
	})
	each("members", func(r row) {
		if r["left_at"] == "" {
			members[r["id"]] = Access{Email: users[r["user_id"]].Email, Team: slugs[r["team_id"]]}
			add("member", r["id"], r["role"], members[r["id"]], r["role"])
		}
	})
	each("tokens", func(r row) {
		if holder, ok := members[r["member_id"]]; ok && r.worksAt(at) {
			add("token", r["id"], "", holder, r["name"])
		}
	})
	// A channel outlives its member's place in the team, and goes on sending what the team does.
	each("channels", func(r row) {
		add("alert_channel", r["id"], r["member_id"], Access{Email: members[r["member_id"]].Email, Team: slugs[r["team_id"]]}, r["name"])
	})
	// A feed outlives its member's place too. Rotating it changes its digest.
	each("feeds", func(r row) {
		if r.worksAt(at) {
			add("feed", r["id"], r["digest"], Access{Email: members[r["member_id"]].Email, Team: slugs[r["team_id"]]}, r["name"])
		}
	})
	each("invitations", func(r row) {
		if author, ok := members[r["invited_by"]]; ok && r.worksAt(at) && r["accepted_at"] == "" {
			add("invitation", r["id"], "", author, r["role"])
		}
	})
	for table, kind := range map[string]string{"sessions": "session", "reset_links": "reset_link", "recovery_codes": "recovery_code"} {
		each(table, func(r row) {
			if r.worksAt(at) {
				add(kind, r["user_id"], cmp.Or(r["id"], r["code_hash"]), users[r["user_id"]], "")
			}
		})
	}
	return working, failed
}

// row holds a table's cells by their columns' names. A null is blank.
type row map[string]string

// worksAt reports whether the row is neither revoked nor expired at the time. A row with no readable expiry never expires.
func (r row) worksAt(at time.Time) bool {
	return r["revoked_at"] == "" && !r.hasPassed("expires_at", at)
}

// copyTimeLayout reads a timestamptz as COPY writes it, with or without a fraction of a second.
const copyTimeLayout = "2006-01-02 15:04:05Z07"

// hasPassed is false of a column that holds no readable time.
func (r row) hasPassed(column string, at time.Time) bool {
	end, err := time.Parse(copyTimeLayout, r[column])
	return err == nil && !end.After(at)
}

// copyEscapes are all that COPY writes in its text format.
var copyEscapes = strings.NewReplacer(`\N`, "", `\\`, `\`, `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\v`, "\v")

// eachRow visits nothing of a table that the backup's schema lacks.
func (b *Backup) eachRow(name string, visit func(row)) error {
	at := slices.IndexFunc(b.Tables, func(table Table) bool { return table.Name == name })
	if at < 0 {
		return nil
	}
	table := b.Tables[at]
	entry, err := b.archive.Open(table.entry())
	if err != nil {
		return damaged(table.entry(), err)
	}
	defer entry.Close()
	for lines, r := bufio.NewReader(entry), (row{}); ; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(table.entry(), err)
		}
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(cells) != len(table.Columns) {
			return damaged(table.entry(), fmt.Errorf("a row has %d cells for %d columns", len(cells), len(table.Columns)))
		}
		for i, column := range table.Columns {
			r[column] = copyEscapes.Replace(cells[i])
		}
		visit(r)
	}
}
