package settings

import (
	"slices"

	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/team"
)

// erasable are the past members whose address the team still has, and who have not come back.
func erasable(r parts.Roster) (past parts.Roster) {
	for _, m := range r {
		isBack := slices.ContainsFunc(r, func(other team.MemberView) bool { return other.Email == m.Email && other.LeftAt == nil })
		if m.Email != "" && !isBack {
			past = append(past, m)
		}
	}
	return past
}

func eraseMember(v *web.Visit) error {
	if _, err := web.Submit(v, team.EraseMember); err != nil {
		return v.Refuse(err, showTeam)
	}
	return v.Done(v.URL("/team"), "The member is erased.")
}

// deleteTeam leaves no message: every page now carries the notice.
func deleteTeam(v *web.Visit) error {
	if _, err := web.Submit(v, team.DeleteTeam); err != nil {
		return v.Refuse(err, showTeam)
	}
	return v.Redirect(v.URL("/team"))
}

func cancelTeamDeletion(v *web.Visit) error {
	if _, err := web.Submit(v, team.CancelTeamDeletion); err != nil {
		return v.Refuse(err, showTeam)
	}
	return v.Done(v.URL("/team"), "The deletion is cancelled.")
}
