// Package install tests the ways in which Ballast is built and shipped.
package install
