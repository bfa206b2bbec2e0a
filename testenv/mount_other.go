//go:build !linux

package testenv

func canMount() bool { return false }
