package git

import (
	"path/filepath"
	"testing"
)

func FuzzTreeNamesStayInTheirFolder(f *testing.F) {
	f.Add([]byte("100644 a\x00ID40000 b\x00ID"))
	f.Add([]byte("100644 ..\x00ID"))
	f.Add([]byte("40000 .Git\x00ID"))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _ := parseTree(data, 2)
		for _, e := range entries {
			if filepath.Dir(filepath.Join("top", e.Name)) != "top" || e.Name == ".Git" {
				t.Errorf("accepted the name %q", e.Name)
			}
		}
	})
}
