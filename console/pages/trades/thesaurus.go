package trades

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/recall"
)

func showThesaurus(v *web.Visit) error {
	thesaurus, err := web.Call(v, recall.GetThesaurus, struct{}{})
	if err != nil {
		return err
	}
	return v.Render("Thesaurus", thesaurusPage(v, thesaurus, v.Form(v.URL("/thesaurus"))))
}

func addSynonyms(v *web.Visit) error {
	if _, err := web.Submit(v, recall.AddSynonyms); err != nil {
		return v.Refuse(err, showThesaurus)
	}
	return v.Done(v.URL("/thesaurus"), "Recall now takes these terms for one another.")
}

func removeSynonyms(v *web.Visit) error {
	if _, err := web.Submit(v, recall.RemoveSynonyms); err != nil {
		return v.Refuse(err, showThesaurus)
	}
	return v.Done(v.URL("/thesaurus"), "The synonyms are removed.")
}
