package preset

// Enable says how to turn on more of a tool's rules.
type Enable struct {
	// Catalog prints every rule that the tool has. Script names a file in catalogs/ that Node runs in its place,
	// with the tool's path and its config's.
	Catalog []string `json:"catalog"`
	Script  string   `json:"script"`
	// Each matches one rule there. Its groups are id, and perhaps alias, members (of a group) and scopes (as JSON).
	Each Pattern `json:"each"`
	// Underscores says that ids have them where the catalog has hyphens.
	Underscores bool `json:"underscores"`
	// Prefixes says that the start of some ids, such as SIM or SIM1, names them all.
	Prefixes bool `json:"prefixes"`
	// Reports holds the ids of findings for the catalog's names that are not such ids. Each id also names its entry,
	// except those in Shared, which the tool reports without it too.
	Reports map[string][]string `json:"reports"`
	Shared  []string            `json:"shared"`
	// Standard matches the ids that the catalog leaves out, and that are on unless the config turns them off.
	Standard Pattern `json:"standard"`
	// Form matches the ids to believe if there is no catalog to be had.
	Form Pattern `json:"form"`

	// Flags turn on {rule}. Passed says that they are for the program that the tool drives.
	Flags  []string `json:"flags"`
	Passed bool     `json:"passed"`
	// Exact says that the flags do all that a config would which does not name the rule. Otherwise pawl edits the config in its own checkout.
	Exact bool `json:"exact"`
	// Settings are the places in a config that can turn a rule on, in the order in which the tool looks for files.
	Settings []Setting `json:"settings"`
	// Roots names the source files that can turn a rule off for all that they take in, with what Silences matches.
	// Its first group lists the rules.
	Roots    []string `json:"roots"`
	Silences Pattern  `json:"silences"`
	// Nested says that a config in a folder below takes the place of the one above.
	Nested bool `json:"nested"`
}

// A Setting is where one kind of config file names its rules: in a list, or each with its level.
type Setting struct {
	Marker `json:",inline"`
	// Format is one of configedit.Open's, "cargo" for the manifests of a workspace, or "flat" or "eslintrc" for
	// ESLint's programs. With none, such a file cannot be edited.
	Format string `json:"format"`
	// New is the text to start the first of Files with, in a project that has no config.
	New *string `json:"new"`
	// Under is the dotted key that the others are below.
	Under string `json:"under"`

	// Lists turn rules on. The first that the file has is used, or else the first is made, with Start's items.
	Lists []string `json:"lists"`
	Start []string `json:"start"`
	// Ordered says that a later item overrules an earlier one.
	Ordered bool `json:"ordered"`
	// Off are the lists that turn rules off. Where All matches the file, to leave them is enough.
	Off []string `json:"off"`
	All Pattern  `json:"all"`

	// Levels say which key holds a rule's level, and Level is the one that fails a build.
	Levels []Level `json:"levels"`
	Level  string  `json:"level"`
	// Groups matches the keys beside a rule's that set whole groups, and that it must outrank.
	Groups Pattern `json:"groups"`
	// Blocked matches a file in which no rule can take effect.
	Blocked Pattern `json:"blocked"`
}

// A Level gives the rules that match a key, whose parts may hold groups of the match, as $1.
type Level struct {
	Rule Pattern  `json:"rule"`
	Key  []string `json:"key"`
}

// Source returns the text of Script.
func (e Enable) Source() string {
	content, _ := data.ReadFile("catalogs/" + e.Script)
	return string(content)
}
