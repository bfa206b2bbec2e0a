// Package image copies a value to bytes and back, exactly and with its unexported fields, so that no field can be forgotten.
// The bytes name no field or type: only the build that wrote them can read them.
//
// A value may hold numbers, booleans, strings, times, structs, arrays, slices, maps and pointers. What two pointers share
// comes back as two copies, and a time comes back in UTC.
package image

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"reflect"
	"time"
	"unsafe"
)

// ErrDamaged means that the bytes are not as they were written.
var ErrDamaged = errors.New("the image is damaged")

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	timeType   = reflect.TypeFor[time.Time]()
	wordsType  = reflect.TypeFor[[]uint64]()
)

// Of returns the image of a value. It panics on a type that it cannot copy.
func Of[T any](value *T) []byte {
	var w writer
	w.value(reflect.ValueOf(value).Elem())
	return binary.LittleEndian.AppendUint32(w.bytes, crc32.Checksum(w.bytes, castagnoli))
}

// Read returns the value of which [Of] made the image.
func Read[T any](image []byte) (value T, err error) {
	end := len(image) - crc32.Size
	if end < 0 || crc32.Checksum(image[:end], castagnoli) != binary.LittleEndian.Uint32(image[end:]) {
		return value, ErrDamaged
	}
	r := reader{image[:end]}
	r.value(reflect.ValueOf(&value).Elem())
	return value, nil
}

// field is a struct's field, which can be read and set even if it is not exported.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	if f.CanSet() {
		return f
	}
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}

// memoryOf returns the bytes of a []uint64 without copying them, so that a large slice is written or read with one copy.
func memoryOf(words reflect.Value) []byte {
	return unsafe.Slice((*byte)(words.UnsafePointer()), 8*words.Len())
}

type writer struct{ bytes []byte }

func (w *writer) number(n int64) { w.bytes = binary.AppendVarint(w.bytes, n) }

// flag writes a boolean, and returns it.
func (w *writer) flag(set bool) bool {
	if w.bytes = append(w.bytes, 0); set {
		w.bytes[len(w.bytes)-1] = 1
	}
	return set
}

func (w *writer) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanFloat():
		w.bytes = binary.LittleEndian.AppendUint64(w.bytes, math.Float64bits(v.Float()))
	case v.CanInt():
		w.number(v.Int())
	case v.CanUint():
		w.number(int64(v.Uint()))
	case kind == reflect.Bool:
		w.flag(v.Bool())
	case kind == reflect.String:
		w.number(int64(v.Len()))
		w.bytes = append(w.bytes, v.String()...)
	case v.Type() == timeType:
		moment := v.Addr().Interface().(*time.Time)
		w.number(moment.Unix())
		w.number(int64(moment.Nanosecond()))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			w.value(field(v, i))
		}
	case kind == reflect.Array:
		w.elements(v)
	case kind != reflect.Pointer && kind != reflect.Slice && kind != reflect.Map:
		panic("image: cannot copy a " + v.Type().String())
	case w.flag(v.IsNil()):
	case kind == reflect.Pointer:
		w.value(v.Elem())
	case kind == reflect.Slice:
		w.number(int64(v.Len()))
		w.elements(v)
	default:
		w.number(int64(v.Len()))
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		for entries := v.MapRange(); entries.Next(); {
			key.SetIterKey(entries)
			element.SetIterValue(entries)
			w.value(key)
			w.value(element)
		}
	}
}

func (w *writer) elements(v reflect.Value) {
	if v.Type() == wordsType {
		w.bytes = append(w.bytes, memoryOf(v)...)
		return
	}
	for i := range v.Len() {
		w.value(v.Index(i))
	}
}

type reader struct{ bytes []byte }

func (r *reader) next(n int) (taken []byte) {
	taken, r.bytes = r.bytes[:n], r.bytes[n:]
	return taken
}

func (r *reader) number() int64 {
	n, length := binary.Varint(r.bytes)
	r.next(length)
	return n
}

func (r *reader) flag() bool { return r.next(1)[0] == 1 }

// value mirrors [writer.value].
func (r *reader) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(binary.LittleEndian.Uint64(r.next(8))))
	case v.CanInt():
		v.SetInt(r.number())
	case v.CanUint():
		v.SetUint(uint64(r.number()))
	case kind == reflect.Bool:
		v.SetBool(r.flag())
	case kind == reflect.String:
		v.SetString(string(r.next(int(r.number()))))
	case v.Type() == timeType:
		*v.Addr().Interface().(*time.Time) = time.Unix(r.number(), r.number()).UTC()
	case kind == reflect.Struct:
		for i := range v.NumField() {
			r.value(field(v, i))
		}
	case kind == reflect.Array:
		r.elements(v)
	case r.flag():
		v.SetZero()
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		r.value(v.Elem())
	case kind == reflect.Slice:
		n := int(r.number())
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		r.elements(v)
	default:
		n := int(r.number())
		v.Set(reflect.MakeMapWithSize(v.Type(), n))
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		for range n {
			r.value(key)
			r.value(element)
			v.SetMapIndex(key, element)
		}
	}
}

func (r *reader) elements(v reflect.Value) {
	if v.Type() == wordsType {
		copy(memoryOf(v), r.next(8*v.Len()))
		return
	}
	for i := range v.Len() {
		r.value(v.Index(i))
	}
}
