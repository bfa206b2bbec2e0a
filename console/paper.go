package console

import "github.com/ballast-desk/ballast/domain/gate/pause"

func showPaper(v *visit) error {
	account, err := call(v, pause.GetPaperAccount, v.inBook())
	if err != nil {
		return err
	}
	fills, err := call(v, pause.ListFills, pause.PageInput{InBook: v.inBook(), Paging: v.paging()})
	if err != nil {
		return err
	}
	members, err := v.roster()
	if err != nil {
		return err
	}
	return v.render("Paper", paperPage(v, account, fills, members))
}
