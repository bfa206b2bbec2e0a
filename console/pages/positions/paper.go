package positions

import (
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/pause"
)

func showPaper(v *web.Visit) error {
	account, err := web.Call(v, pause.GetPaperAccount, v.InBook())
	if err != nil {
		return err
	}
	fills, err := web.Call(v, pause.ListFills, pause.PageInput{InBook: v.InBook(), Paging: v.Paging()})
	if err != nil {
		return err
	}
	members, err := parts.LoadRoster(v)
	if err != nil {
		return err
	}
	return v.Render("Paper account", paperPage(v, account, fills, members))
}
