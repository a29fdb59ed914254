. ./greet.sh
[ "$(greet Ada)" = "Hello, Ada" ] || { echo "greet Ada gave: $(greet Ada)"; exit 1; }
