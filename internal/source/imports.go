package source

import "strings"

// quietGoFolders hold the standard packages that do nothing that a program can see as they load.
// Hashes and image formats register themselves, so they are not among them.
var quietGoFolders = Words(`archive bufio bytes cmp compress container context database encoding errors flag fmt go html io iter log
	maps math mime net os path reflect regexp runtime slices sort strconv strings sync syscall testing text time unicode unique unsafe`)

// IsQuietGoImport tells whether importing a package shows only where its names are used.
func IsQuietGoImport(path string) bool {
	folder, _, _ := strings.Cut(path, "/")
	return quietGoFolders[folder] && path != "net/http/pprof" && path != "time/tzdata"
}
