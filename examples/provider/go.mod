module example.com/pawl-ollama-native

go 1.26.8

// These two lines build against the pawl around this folder. A copy elsewhere needs neither.
require github.com/pawl/pawl v0.0.0

replace github.com/pawl/pawl => ../..
