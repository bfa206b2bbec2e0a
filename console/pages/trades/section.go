// Package trades is the Trades section of the console: the book's trades, importing them and recalling similar ones.
package trades

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// Section has the section's tabs and routes.
var Section = web.Section{
	Title: "Trades",
	Icon:  "M5 1.5v2.5M5 11v3.5M3.5 4h3v7h-3zM11 3v3M11 10.5v2M9.5 6h3v4.5h-3z",
	Tabs: []web.Tab{
		{Title: "Trades", Routes: []web.Route{
			web.Get("/trades", showTrades),
			web.Get("/trades/new", web.OnlyIf(ledger.RememberTrade, showNewTrade)),
			web.Post("/trades/new", addTrade),
			web.Get("/trades/view", showTrade),
			web.Get("/trades/correct", web.OnlyIf(ledger.CorrectTrade, showCorrection)),
			web.Post("/trades/correct", correctTrade),
			web.Post("/trades/void", voidTrade),
		}},
		{Title: "Import", Routes: []web.Route{
			web.Get("/import", showImports),
			web.Post("/import", keepImportFile),
			web.Get("/import/preview", web.OnlyIf(intake.ImportKeptFile, showImportPreview)),
			web.Post("/import/preview", previewAgain),
			web.Post("/import/confirm", confirmImport),
			web.Post("/import/void", voidImport),
		}},
		{Title: "Reconciliation", Routes: []web.Route{
			web.Get("/reconciliation", showReconciliation),
			web.Post("/reconciliation/settle", settleTrades),
			web.Post("/reconciliation/void-fill", voidUnconfirmedFill),
		}},
		{Title: "Recall", Routes: []web.Route{
			web.Get("/recall", showRecall),
			web.Post("/recall", recallMemories),
		}},
		{Title: "Thesaurus", Routes: []web.Route{
			web.Get("/thesaurus", showThesaurus),
			web.Post("/thesaurus", addSynonyms),
			web.Post("/thesaurus/remove", removeSynonyms),
		}},
	},
}
