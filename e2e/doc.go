// Package e2e tests the built binary with real clients: the official MCP SDK, REST and a browser.
//
// Most tests share one server and stay apart by each having a team. Those that
// read public data files skip unless BALLAST_CORPUS names their folder.
package e2e
