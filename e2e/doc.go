// Package e2e is the kit for testing the built binary with real clients: the official
// MCP SDK, REST, a shell and a browser. The tests are in its folders, one for each area,
// so that none comes near go test's time limit.
//
// Most tests of a folder share one server and stay apart by each having a team. Those
// that read public data files skip unless BALLAST_CORPUS names their folder.
package e2e
