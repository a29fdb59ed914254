package proc

import (
	"bufio"
	"errors"
	"io"
)

// A sieve reads the lines that are not noise. A very long line is judged by its start.
type sieve struct {
	lines             *bufio.Reader
	isNoise           func(line []byte) bool
	midLine, dropping bool
	rest              []byte
	err               error
}

func without(isNoise func(line []byte) bool, r io.Reader) io.Reader {
	if isNoise == nil {
		return r
	}
	return &sieve{lines: bufio.NewReader(r), isNoise: isNoise}
}

func (s *sieve) Read(into []byte) (int, error) {
	for len(s.rest) == 0 {
		if s.err != nil && !s.midLine {
			return 0, s.err
		}
		if s.rest, s.err = s.lines.ReadSlice('\n'); !s.midLine {
			s.dropping = s.isNoise(s.rest)
		}
		if s.midLine = errors.Is(s.err, bufio.ErrBufferFull); s.dropping {
			s.rest = nil
		}
	}
	n := copy(into, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}
