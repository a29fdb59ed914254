package proc

import "os"

const rolePrefix = "--pawl-role="

// RoleArgs returns the command line that starts this very program in a role.
func RoleArgs(role string) ([]string, error) {
	self, err := os.Executable()
	return []string{self, rolePrefix + role}, err
}

// ServeRole runs main and exits, if RoleArgs(role) started this process. Call
// it from an init function, so that the role exists in whatever program links
// the package: pawl, someone's own build of it, or a test.
func ServeRole(role string, main func(args []string) int) {
	if len(os.Args) > 1 && os.Args[1] == rolePrefix+role {
		os.Exit(main(os.Args[2:]))
	}
}
