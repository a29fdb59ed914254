tests:
  - run: sh test.sh
rules:
  - id: no-echo
    files: greet.sh
    forbid: '\becho\b'
    message: Use printf.
