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
	// usualPlaces hold nearly every amount, in a decimal that is far cheaper to work with.
	usualPlaces = 8
)

var (
	wraparound = new(big.Int).Lsh(big.NewInt(1), 256)
	usualUnit  = decimal.New(1, amountPlaces-usualPlaces).BigInt()
)

// amount is exact money that adds without allocating, as a pass over a whole book needs.
// It is a 256-bit count of amountUnit in two's complement, with the lowest word first.
type amount [4]uint64

func amountOf(d decimal.Decimal) (a amount) {
	units := d.Shift(amountPlaces).BigInt()
	var bytes [32]byte
	units.Mod(units, wraparound).FillBytes(bytes[:])
	for i := range a {
		a[i] = binary.BigEndian.Uint64(bytes[24-8*i:])
	}
	return a
}

func (a amount) plus(b amount) amount {
	var carry uint64
	for i := range a {
		a[i], carry = bits.Add64(a[i], b[i], carry)
	}
	return a
}

func (a amount) minus(b amount) amount {
	var borrow uint64
	for i := range a {
		a[i], borrow = bits.Sub64(a[i], b[i], borrow)
	}
	return a
}

// half is exact for any amount that an input can hold.
func (a amount) half() amount {
	return amount{a[0]>>1 | a[1]<<63, a[1]>>1 | a[2]<<63, a[2]>>1 | a[3]<<63, a[3]>>1 | a[3]&(1<<63)}
}

func (a amount) negative() bool     { return a[3]>>63 == 1 }
func (a amount) positive() bool     { return !a.negative() && a != amount{} }
func (a amount) less(b amount) bool { return a.minus(b).negative() }

func (a amount) float() float64 {
	const word = 1 << 64
	unit := amountUnit
	if a.negative() {
		a, unit = amount{}.minus(a), -unit
	}
	return (((float64(a[3])*word+float64(a[2]))*word+float64(a[1]))*word + float64(a[0])) * unit
}

func (a amount) decimal() decimal.Decimal {
	var bytes [32]byte
	for i, word := range a {
		binary.BigEndian.PutUint64(bytes[24-8*i:], word)
	}
	units := new(big.Int).SetBytes(bytes[:])
	if a.negative() {
		units.Sub(units, wraparound)
	}
	if usual, rest := new(big.Int).QuoRem(units, usualUnit, new(big.Int)); rest.Sign() == 0 {
		return decimal.NewFromBigInt(usual, -usualPlaces)
	}
	return decimal.NewFromBigInt(units, -amountPlaces)
}

func (a amount) view() op.Decimal { return op.Dec(a.decimal()) }
