package imports

// Role is what a column of a plain table holds.
type Role string

// The roles. A table with an exit price, or with a P&L and no price, lists closed trades. Any other lists fills.
const (
	RoleSymbol     Role = "symbol"
	RoleSide       Role = "side"
	RoleQuantity   Role = "quantity"
	RolePrice      Role = "price"
	RoleDate       Role = "date"
	RoleTime       Role = "time"
	RoleZone       Role = "timezone"
	RoleEntryPrice Role = "entry_price"
	RoleEntryDate  Role = "entry_date"
	RoleEntryTime  Role = "entry_time"
	RoleExitPrice  Role = "exit_price"
	RoleExitDate   Role = "exit_date"
	RoleExitTime   Role = "exit_time"
	// RolePnL may be before or after fees. RoleNetPnL and RoleGrossPnL say which.
	RolePnL         Role = "pnl"
	RoleNetPnL      Role = "net_pnl"
	RoleGrossPnL    Role = "gross_pnl"
	RoleR           Role = "pnl_r"
	RoleCommission  Role = "commission"
	RoleFees        Role = "fees"
	RoleTax         Role = "tax"
	RoleFeeCurrency Role = "fee_currency"
	// RoleSwap is added to the P&L, so a cost is negative.
	RoleSwap       Role = "swap"
	RoleCurrency   Role = "currency"
	RoleMultiplier Role = "multiplier"
	// RoleValue is the money that a row came to, before or after its fees. The reading must agree with it.
	RoleValue Role = "value"
	// RoleValueCurrency is that of the value and the P&L, where it may differ from the price's.
	RoleValueCurrency Role = "value_currency"
	// RoleType says what kind of row it is: a trade, funding, a split and so on.
	RoleType Role = "type"
	// RoleDescription may spell out an option, or say what kind of row it is where nothing else does.
	RoleDescription Role = "description"
	// RolePositionSide is the long or short side of a hedged account that a fill belongs to.
	RolePositionSide Role = "position_side"
	// RoleHeld is the position before a fill, negative for a short.
	RoleHeld Role = "start_position"
	// RoleStop is the price of the stop at entry, which gives R.
	RoleStop Role = "stop_loss"
	// RoleLow and RoleHigh are the lowest and highest price while a trade was open.
	RoleLow  Role = "lowest_price"
	RoleHigh Role = "highest_price"
	// RoleEffect says whether a fill opens or closes.
	RoleEffect   Role = "effect"
	RoleStatus   Role = "status"
	RoleAccount  Role = "account"
	RoleKind     Role = "asset_class"
	RoleExpiry   Role = "expiry"
	RoleStrike   Role = "strike"
	RoleRight    Role = "put_call"
	RoleID       Role = "id"
	RoleStrategy Role = "strategy"
	RoleNotes    Role = "notes"
	RoleTags     Role = "tags"
)

// Roles lists every role, the usual ones first.
var Roles = []Role{
	RoleSymbol, RoleSide, RoleQuantity, RolePrice, RoleDate, RoleTime, RoleZone,
	RoleEntryPrice, RoleEntryDate, RoleEntryTime, RoleExitPrice, RoleExitDate, RoleExitTime,
	RolePnL, RoleNetPnL, RoleGrossPnL, RoleR, RoleCommission, RoleFees, RoleTax, RoleFeeCurrency, RoleSwap,
	RoleCurrency, RoleMultiplier, RoleValue, RoleValueCurrency, RoleType, RoleDescription,
	RoleEffect, RolePositionSide, RoleHeld, RoleStatus, RoleAccount, RoleStop, RoleLow, RoleHigh,
	RoleKind, RoleExpiry, RoleStrike, RoleRight, RoleID, RoleStrategy, RoleNotes, RoleTags,
}

// NoColumn is the answer that no column has a role. An empty answer means the same, but a form cannot tell
// that from an unanswered field.
const NoColumn = "#0"

// RowKind is what a row of a plain table records.
type RowKind string

// The kinds of row.
const (
	// RowTrade is a fill or a closed trade.
	RowTrade RowKind = "trade"
	// RowBuy and RowSell are fills whose kind also gives their side, as a reinvested dividend's does.
	RowBuy  RowKind = "buy"
	RowSell RowKind = "sell"
	// RowFunding and RowFee are money that an open position paid or received.
	RowFunding RowKind = "funding"
	RowFee     RowKind = "fee"
	// RowCash is money that is no result of trading: a deposit, a withdrawal, a dividend or interest.
	RowCash RowKind = "cash"
	// These three end an option. The shares that are delivered have a row of their own.
	RowExpiry     RowKind = "expiry"
	RowAssignment RowKind = "assignment"
	RowExercise   RowKind = "exercise"
	// RowSplit gives the shares that a split added, or is one of two rows that take the old shares and give the new.
	RowSplit RowKind = "split"
	// RowRename is one of two rows that take the shares of one symbol and give those of another.
	RowRename RowKind = "rename"
	// RowTransfer moves shares or coins into or out of the account, with no trade.
	RowTransfer RowKind = "transfer"
	// RowOpen lists a position that is still open.
	RowOpen RowKind = "open"
	// RowIgnored changes nothing, or repeats another row.
	RowIgnored RowKind = "ignore"
)

// RowKinds lists every kind of row.
var RowKinds = []RowKind{
	RowTrade, RowBuy, RowSell, RowFunding, RowFee, RowCash, RowExpiry, RowAssignment, RowExercise, RowSplit, RowRename, RowTransfer, RowOpen, RowIgnored,
}

// EndsOption reports whether the kind is an expiry, an assignment or an exercise.
func (k RowKind) EndsOption() bool { return k == RowExpiry || k == RowAssignment || k == RowExercise }
