package console

import (
	"slices"

	"github.com/ballast-desk/ballast/domain/team"
)

// erasable are the past members whose address the team still has, and who have not come back.
func (r roster) erasable() (past roster) {
	for _, m := range r {
		isBack := slices.ContainsFunc(r, func(other team.MemberView) bool { return other.Email == m.Email && other.LeftAt == nil })
		if m.Email != "" && !isBack {
			past = append(past, m)
		}
	}
	return past
}

func eraseMember(v *visit) error {
	if _, err := submit(v, team.EraseMember); err != nil {
		return v.refuse(err, showTeam)
	}
	return v.done(v.url("/team"), "The member is erased.")
}

// deleteTeam leaves no message: every page now carries the notice.
func deleteTeam(v *visit) error {
	if _, err := submit(v, team.DeleteTeam); err != nil {
		return v.refuse(err, showTeam)
	}
	return v.redirect(v.url("/team"))
}

func cancelTeamDeletion(v *visit) error {
	if _, err := submit(v, team.CancelTeamDeletion); err != nil {
		return v.refuse(err, showTeam)
	}
	return v.done(v.url("/team"), "The deletion is cancelled.")
}
