package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/disk"
	"github.com/pawl/pawl/internal/proc"
	"github.com/pawl/pawl/internal/text"
)

// landlockRole starts this program to confine itself, and then become the command.
const landlockRole = "landlock"

// The versions of Landlock that brought what pawl uses.
const (
	landlockTruncate = 3 // Linux 6.2. Before it, any file could be emptied.
	landlockTCP      = 4
	landlockSignals  = 6
	landlockSockets  = 9
)

// A ruleset is all that a command under Landlock may do. Landlock can only allow, and a rule for a
// folder holds for everything below it.
type ruleset struct {
	List, Read, Write []string
	Network           bool
}

// devices are what programs take for granted.
var devices = strings.Fields(`/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/shm`)

func (s *Sandbox) startLandlock(ctx context.Context) error {
	if s.landlock = landlockVersion(); s.landlock < landlockTruncate {
		return fmt.Errorf("this kernel offers no Landlock of version %d or later", landlockTruncate)
	}
	return s.try(ctx, nil)
}

// landlockGaps lists what bubblewrap stops and this version of Landlock does not.
func landlockGaps(version int) string {
	gaps := []string{"all network traffic"}
	if version < landlockTCP {
		gaps = []string{"any network traffic"}
	}
	if version < landlockSockets {
		gaps = append(gaps, "connections to local services such as Docker")
	}
	if version < landlockSignals {
		gaps = append(gaps, "signals to your other programs")
	}
	return strings.Join(gaps, ", ") + " or changes to files' modes and times"
}

func (s *Sandbox) runLandlocked(ctx context.Context, command proc.Command, mounts []Mount, network bool, home string) (proc.Result, error) {
	self, err := proc.RoleArgs(landlockRole)
	if err != nil {
		return proc.Result{}, err
	}
	// It is short, since tests put sockets there, whose paths hold about 100 bytes.
	tmp, err := os.MkdirTemp("", "pawl-")
	if err != nil {
		return proc.Result{}, err
	}
	defer func() { _ = disk.RemoveAll(tmp) }()
	mounts = settle(append(mounts, Mount{Kind: Hidden, Target: s.needs.Project}))
	rules := rulesFor(mounts)
	rules.Network, rules.Read, rules.Write = network, append(rules.Read, "/proc"), slices.Concat(rules.Write, devices, []string{tmp})
	// git gives up on settings that it cannot read.
	command.Env = slices.Concat([]string{"GIT_CONFIG_NOSYSTEM=1"}, command.Env, []string{"TMPDIR=" + tmp})
	// Java reads neither TMPDIR nor HOME.
	java := "-Djava.io.tmpdir=" + tmp
	if home != "" {
		rules.Write, command.Env = append(rules.Write, home), append(command.Env, furnish(home, mounts, command.Env)...)
		if standIn := lastValue(command.Env, "HOME"); disk.Exists(filepath.Join(standIn, ".m2")) {
			java += ` "-Duser.home=` + standIn + `"`
		}
	}
	command.Env = append(command.Env, "JAVA_TOOL_OPTIONS="+strings.TrimSpace(java+" "+lastValue(command.Env, "JAVA_TOOL_OPTIONS")))
	encoded, _ := json.Marshal(rules) // It is plain data.
	rulesFile := filepath.Join(tmp, ".rules")
	if err := os.WriteFile(rulesFile, encoded, 0o600); err != nil {
		return proc.Result{}, err
	}
	// The role writes there only if the command could not start.
	status, statusEnd, err := os.Pipe()
	if err != nil {
		return proc.Result{}, err
	}
	defer func() { _ = status.Close() }()
	command.ExtraFiles = append(slices.Clone(command.ExtraFiles), statusEnd)
	command.Args = slices.Concat(self, []string{rulesFile, strconv.Itoa(2 + len(command.ExtraFiles))}, command.Args)
	command.Adopt, command.Watch = true, s.needs.Limits.watch(tmp)
	result, err := proc.Run(ctx, command)
	_ = statusEnd.Close()
	if complaint, _ := io.ReadAll(status); err == nil && len(complaint) > 0 {
		err = fmt.Errorf("cannot start %s", text.Line(string(complaint)))
	}
	return result, err
}

// rulesFor allows what settled mounts would show. A mount covers what the host has at its target,
// so a folder that holds a covered path is allowed entry by entry.
func rulesFor(mounts []Mount) (rules ruleset) {
	covered, holdsCovered := map[string]bool{}, map[string]bool{}
	for _, m := range mounts {
		if m.Kind != link && m.Source != m.Target {
			covered[m.Target] = true
			for _, dir := range disk.Ancestors(m.Target) {
				holdsCovered[dir] = true
			}
		}
	}
	var allow func(name string)
	allow = func(name string) {
		if !holdsCovered[name] {
			rules.Read = append(rules.Read, name)
			return
		}
		rules.List = append(rules.List, name)
		entries, _ := os.ReadDir(name)
		for _, e := range entries {
			// A rule for a symlink would allow its target.
			if inner := filepath.Join(name, e.Name()); !covered[inner] && e.Type()&fs.ModeSymlink == 0 {
				allow(inner)
			}
		}
	}
	for _, m := range mounts {
		switch m.Kind {
		case Hidden, link:
		case Writable:
			rules.Write = append(rules.Write, m.Source)
		default:
			allow(m.Source)
		}
	}
	return rules
}

// homeVariables name folders that the sandbox shows only in part. Tools fail on a file that is there but
// cannot be read, so each gets a stand-in that holds links to those parts alone.
var homeVariables = []string{"HOME", "CARGO_HOME"}

// furnish makes the stand-ins below dir, and returns the variables that lead to them.
func furnish(dir string, mounts []Mount, env []string) (redirected []string) {
	root, err := os.OpenRoot(dir) // An earlier command may have left symlinks there.
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }()
	for _, variable := range homeVariables {
		original := lastValue(env, variable)
		if original == "" {
			continue
		}
		standIn := strings.ToLower(variable)
		_ = root.Mkdir(standIn, 0o700)
		for _, m := range mounts {
			rel, inside := disk.Relative(disk.RealPath(original), m.Target)
			if name := filepath.Join(standIn, rel); inside && m.Kind != Hidden && m.Kind != Writable && !disk.Within(filepath.Dir(dir), m.Target) {
				// Both fail for what an earlier command was given already.
				_ = root.MkdirAll(filepath.Dir(name), 0o700)
				_ = root.Symlink(m.Source, name)
			}
		}
		redirected = append(redirected, variable+"="+filepath.Join(dir, standIn))
	}
	return redirected
}

func lastValue(env []string, name string) (value string) {
	for _, pair := range env {
		if found, ok := strings.CutPrefix(pair, name+"="); ok {
			value = found
		}
	}
	return value
}
