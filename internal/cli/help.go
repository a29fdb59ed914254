package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// helpGroups sort the commands in pawl --help. Any that they do not name is for setting up.
var helpGroups = []struct{ title, commands string }{
	{"Clear a linter's backlog:", "init check adopt fix prove review pr fleet"},
	{"Other jobs:", "build profiles cancel services"},
	{"Runs:", "list status log report approve reject resume replay abort prune"},
}

func arrangeHelp(root *cobra.Command) {
	const setUp = "Set up:"
	for _, command := range root.Commands() {
		command.GroupID = setUp
	}
	for _, group := range helpGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range root.Commands() {
			if slices.Contains(strings.Fields(group.commands), command.Name()) {
				command.GroupID = group.title
			}
		}
	}
	root.AddGroup(&cobra.Group{ID: setUp, Title: setUp})
	root.SetHelpCommandGroupID(setUp)
	root.SetCompletionCommandGroupID(setUp)
}
