sources: {extensions: [.sh, .bash, .bats], interpreters: [sh, bash]}
guess: true
command: [shfmt, --write]
