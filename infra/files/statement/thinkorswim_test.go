package statement_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
)

func tosStatement(history []string, cash ...string) string {
	return "Cash Balance\nDATE,TIME,TYPE,REF #,DESCRIPTION,Misc Fees,Commissions & Fees,AMOUNT,BALANCE\n" + strings.Join(cash, "\n") +
		"\n\nAccount Trade History\n,Exec Time,Spread,Side,Qty,Pos Effect,Symbol,Exp,Strike,Type,Price,Net Price,Order Type\n" + strings.Join(history, "\n") + "\n"
}

func TestThinkorswimReadsWhatItsTradeHistoryLacks(t *testing.T) {
	const sellsShares = ",3/24/25 10:00:00,STOCK,SELL,-100,TO CLOSE,ABC,,,STOCK,49,49,LMT"
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"an assignment and its shares": {
			tosStatement([]string{sellsShares, ",3/18/25 10:00:00,SINGLE,SELL,-1,TO OPEN,ABC,21 MAR 25,50,PUT,3,3,LMT"},
				"3/21/25,23:00:00,RAD,1,Removed due to Assignment PUT ABC INC $50 EXP 03/21/25: ASG: 1.0 .ABC250321P50,,,,9000",
				"3/21/25,23:00:01,EXP,2,BOT 100.0 ABC UPON ABC INC,,-5.00,-5000.00,3995",
				"3/22/25,08:00:00,RAD,3,CLIENT REQUESTED ELECTRONIC FUNDING RECEIPT,,,100.00,4095"),
			[]string{"ABC 2025-03-21 50 PUT short 1 3>0 = 300", "ABC long 100 50>49 = -105"},
		},
		"an index's weekly option, exercised for cash": {
			tosStatement([]string{",3/18/25 10:00:00,SINGLE,BUY,+2,TO OPEN,SPX,21 MAR 25,5600,PUT,5,5,LMT"},
				"3/21/25,23:00:00,RAD,1,Removed due to Exercise PUT S & P 500 INDEX $5600 EXP 03/21/25: -2.0 .SPXW250321P5600,,,2400.00,9000"),
			[]string{"SPX 2025-03-21 5600 PUT long 2 5>12 = 1400"},
		},
		"a split": {
			tosStatement([]string{sellsShares, ",3/18/25 10:00:00,STOCK,BUY,+25,TO OPEN,ABC,,,STOCK,200,200,LMT"}, "3/20/25,01:00:00,RAD,1,STOCK SPLIT 75.0 ABC,,,,9000"),
			[]string{"ABC long 100 50>49 = -100"},
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, moneyOf(t, c.file, "")) })
	}

	_, err := tryRead(t, tosStatement([]string{sellsShares}, "3/20/25,01:00:00,RAD,1,NON-TAXABLE SPIN OFF 75.0 ABC,,,,9000"), "", imports.Answers{})
	require.ErrorAs(t, err, new(imports.Questions))
	assert.ErrorContains(t, err, "SPIN OFF")
}
