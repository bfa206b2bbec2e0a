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
	// RoleValue is what a fill came to. It only checks the multiplier.
	RoleValue Role = "value"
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
	RoleCurrency, RoleMultiplier, RoleValue, RoleEffect, RoleStatus, RoleAccount,
	RoleKind, RoleExpiry, RoleStrike, RoleRight, RoleID, RoleStrategy, RoleNotes, RoleTags,
}

// NoColumn says, as an empty answer does, that no column has a role. A form cannot tell a blank answer from none.
const NoColumn = "#0"
