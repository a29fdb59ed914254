// Pawl lets a language model do real work without being trusted.
package main

import "github.com/pawl/pawl"

func main() { pawl.Main() }
