package statement

import (
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// layout is what is known of one platform's table beyond its usual headings and words. It says only what the
// plain reader would miss or mistake. Every list is of names joined by "|", and ignores case and punctuation.
type layout struct {
	platform string
	// marks are the headings that together tell the layout from any other.
	marks string
	// instead names the export to bring, if this one does not have enough to make trades of.
	instead string
	// columns has the headings that a role may have. A blank means that no column has the role.
	// The symbol, id, account, time, quantity and price go into a row's key, so changing one imports old rows again.
	columns map[imports.Role]string
	// unkeyed lists which of symbol, quantity and side the first release did not read from this layout. They stay out
	// of a closed trade's key, so that stored keys still match.
	unkeyed []imports.Role
	// kinds has the words of the type, side or description column that name each kind of row.
	// A word that ends with * also matches any longer text.
	kinds map[imports.RowKind]string
	// sides translates the platform's words into usual ones, as "short" into "sell short".
	sides map[string]string

	dates imports.DateOrder
	// zone and currency apply where the file names none.
	zone, currency string
	// amountsIn labels a cell above the table that has the currency of the amounts and fees, where prices may be in another.
	amountsIn string
	// pnl says whether the P&L column has the fees taken out, unless the prices show otherwise.
	pnl imports.Basis
	// newestFirst is the order of rows, for a file whose times do not show it.
	newestFirst bool
	// spot means that only what is held can be sold. shorts means that any sale may open a short.
	spot, shorts bool
	// signedSizes means that a row with no side is a purchase, unless its quantity is negative.
	signedSizes bool
	// cashPrices means that the price is the cash for one contract: -40.00 for an option bought at 0.40.
	cashPrices bool
	// rebates means that a negative fee is a rebate, however many there are.
	rebates bool
	// margin heads a column that has a figure in the rows that are not spot.
	margin string
	// contracts heads a column that is blank in the rows of spot trades, which such a table splits in two.
	contracts string
	// change heads the column that has what funding did to the balance, whichever way the funding's own column is signed.
	change string
	// after heads the column of the position that a fill leaves, written as "2 L" or "1 S".
	after string
	// feeRate heads the commission for one contract, which counts where a row states no fee.
	feeRate string
	// conversion is the side of a row that exchanges one coin for another.
	conversion string
	// halves is a suffix of the side. It marks one of two neighbouring rows, where one has an event's shares and the other its cash.
	halves string
	// accounts maps the name prefixes of simulated accounts to their provenance.
	accounts map[string]ledger.Provenance
	// paper means that the platform writes the table only for simulated accounts.
	paper bool
	// spreads means that a row with no symbol sums up the legs that follow it.
	spreads bool
	// sidesClose means that a closed trade's side is that of the order which closed it.
	sidesClose bool
	// titled means that the symbol's column has a title such as "Buy Apple" or "Apple (AAPL)".
	titled bool
	// coinFees means that a spot purchase's fee is in the coin, if it names no currency.
	coinFees bool
	// perpetuals means that a bare coin stands for its perpetual, and that a pair such as ETH/USDC is spot.
	perpetuals bool
	// inUnits means that a quantity counts shares or coins, whatever its heading or its symbol suggests.
	inUnits bool
}

// layoutOf returns the first layout whose marks the header has, or else an empty one.
func layoutOf(header tabular.Header) *layout {
	if at := slices.IndexFunc(layouts, func(l layout) bool { return header.Has(names(l.marks)...) }); at >= 0 {
		return &layouts[at]
	}
	return &layout{}
}

// provenanceOf returns the provenance of the prefix in accounts that every row's account starts with, or live if there is none.
func provenanceOf(accounts map[string]ledger.Provenance, rows []tabular.Row, account int) ledger.Provenance {
	for prefix, provenance := range accounts {
		if !slices.ContainsFunc(rows, func(row tabular.Row) bool {
			return len(row.Filled()) > 0 && !strings.HasPrefix(row.Cell(account), prefix)
		}) {
			return provenance
		}
	}
	return ledger.Live
}

// simulatedAccounts is the subject of the question about a table that has both simulated and real accounts.
const simulatedAccounts = "simulated accounts"

// askOfSimulated keeps a simulator's results out of a live record, unless the caller wants them there.
func (m *mapping) askOfSimulated(r *reading) {
	account := m.column(imports.RoleAccount)
	isSimulated := func(row tabular.Row) bool {
		for prefix := range m.layout.accounts {
			if strings.HasPrefix(row.Cell(account), prefix) {
				return true
			}
		}
		return false
	}
	if provenanceOf(m.layout.accounts, m.Rows, account) != ledger.Live || !slices.ContainsFunc(m.Rows, isSimulated) {
		return
	}
	switch kind := r.answeredKind(simulatedAccounts); {
	case kind == imports.RowIgnored:
		m.Rows = slices.DeleteFunc(slices.Clone(m.Rows), isSimulated)
		r.warn("The rows of simulated accounts are left out.")
	case kind != imports.RowTrade:
		r.ask(askRows(simulatedAccounts, "Only some of the rows are of simulated accounts. Do they count with the rest?", imports.RowIgnored, imports.RowTrade))
	}
}

// keyRows makes the rows' keys from only what the first release read of them, so that they match the keys that books already have.
func (l *layout) keyRows(s *imports.Statement) {
	if len(l.unkeyed) == 0 && !l.perpetuals {
		return
	}
	read := *s
	read.Trades, read.Fills = slices.Clone(s.Trades), slices.Clone(s.Fills)
	for i := range read.Trades {
		if slices.Contains(l.unkeyed, imports.RoleSymbol) {
			read.Trades[i].Symbol = ""
		}
		if slices.Contains(l.unkeyed, imports.RoleSide) {
			read.Trades[i].Direction = impliedDirection(&read.Trades[i], read.Trades[i].PnL)
		}
		if slices.Contains(l.unkeyed, imports.RoleQuantity) {
			read.Trades[i].LotSize = nil
		}
	}
	for i := range read.Fills {
		read.Fills[i].Symbol = strings.TrimSuffix(read.Fills[i].Symbol, inUSDC)
	}
	read.AssignKeys()
	for i := range read.Trades {
		s.Trades[i].Key = read.Trades[i].Key
	}
	for i := range read.Fills {
		s.Fills[i].Key = read.Fills[i].Key
	}
}

// kindOf is the kind of row that a folded word names on the platform, or "". The longest match decides.
func (l *layout) kindOf(word string) (found imports.RowKind) {
	longest := 0
	for kind, list := range l.kinds {
		for _, name := range names(list) {
			folded := tabular.Fold(name)
			if len(folded) > longest && (word == folded || strings.HasSuffix(name, "*") && strings.HasPrefix(word, folded)) {
				found, longest = kind, len(folded)
			}
		}
	}
	return found
}
