// Ballast is memory, brakes and proof for trading agents and the people who answer for them.
package main

import "github.com/ballast-desk/ballast/app"

func main() { app.Main() }
