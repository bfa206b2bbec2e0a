package report

import (
	"encoding/binary"
	"math/big"
	"math/bits"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// amountPlaces is more than the 40 that an input may have, and leaves room for 26 whole digits.
	amountPlaces, amountUnit = 50, 1e-50
	// usualPlaces are enough for nearly every amount, and a decimal with so few is far cheaper to work with.
	usualPlaces = 8
)

var (
	wraparound = new(big.Int).Lsh(big.NewInt(1), 256)
	usualUnit  = decimal.New(1, amountPlaces-usualPlaces).BigInt()
)

// amount is exact money that adds without allocating, as a pass over a whole book needs. It is a 256-bit count
// of amountUnit in two's complement, with w0 the lowest word. Unlike an array, a struct stays in registers.
type amount struct{ w0, w1, w2, w3 uint64 }

func amountOf(d decimal.Decimal) amount {
	units := d.Shift(amountPlaces).BigInt()
	bytes, word := units.Mod(units, wraparound).FillBytes(make([]byte, 32)), binary.BigEndian.Uint64
	return amount{word(bytes[24:]), word(bytes[16:]), word(bytes[8:]), word(bytes)}
}

func (a amount) plus(b amount) amount {
	w0, carry := bits.Add64(a.w0, b.w0, 0)
	w1, carry := bits.Add64(a.w1, b.w1, carry)
	w2, carry := bits.Add64(a.w2, b.w2, carry)
	return amount{w0, w1, w2, a.w3 + b.w3 + carry}
}

func (a amount) minus(b amount) amount {
	w0, borrow := bits.Sub64(a.w0, b.w0, 0)
	w1, borrow := bits.Sub64(a.w1, b.w1, borrow)
	w2, borrow := bits.Sub64(a.w2, b.w2, borrow)
	return amount{w0, w1, w2, a.w3 - b.w3 - borrow}
}

// half is exact for any amount that an input can hold.
func (a amount) half() amount {
	return amount{a.w0>>1 | a.w1<<63, a.w1>>1 | a.w2<<63, a.w2>>1 | a.w3<<63, a.w3>>1 | a.w3&(1<<63)}
}

func (a amount) negative() bool     { return a.w3>>63 == 1 }
func (a amount) positive() bool     { return !a.negative() && a.w0|a.w1|a.w2|a.w3 != 0 }
func (a amount) less(b amount) bool { return a.minus(b).negative() }

func (a amount) float() float64 {
	const word = 1 << 64
	unit := amountUnit
	if a.negative() {
		a, unit = amount{}.minus(a), -unit
	}
	return (((float64(a.w3)*word+float64(a.w2))*word+float64(a.w1))*word + float64(a.w0)) * unit
}

func (a amount) decimal() decimal.Decimal {
	bytes := make([]byte, 0, 32)
	for _, word := range [...]uint64{a.w3, a.w2, a.w1, a.w0} {
		bytes = binary.BigEndian.AppendUint64(bytes, word)
	}
	units := new(big.Int).SetBytes(bytes)
	if a.negative() {
		units.Sub(units, wraparound)
	}
	if usual, rest := new(big.Int).QuoRem(units, usualUnit, new(big.Int)); rest.Sign() == 0 {
		return decimal.NewFromBigInt(usual, -usualPlaces)
	}
	return decimal.NewFromBigInt(units, -amountPlaces)
}

func (a amount) view() op.Decimal { return op.Dec(a.decimal()) }
