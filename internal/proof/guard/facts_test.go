package guard

import (
	"testing"

	"github.com/pawl/pawl/internal/source"
)

func TestANumberKeepsItsValueUnderATypeSuffix(t *testing.T) {
	for written, want := range map[string]string{"1_i32": "1", "7usize": "7", "0.5_f64": "0.5", "2f32": "2", "0xff_u8": "255", "0x1f32": "7986"} {
		if got := numberValue(source.Tokens{{Kind: source.Number, Text: written}}, 0); got != want {
			t.Errorf("%s is %s, want %s", written, got, want)
		}
	}
}
