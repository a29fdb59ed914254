package proc

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// inherited names the variables that children get: where tools are and how
// they build, never who may do what.
var inherited = strings.Fields(`
	PATH HOME USER LOGNAME SHELL LANG LANGUAGE TZ TMPDIR CI
	XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERPROFILE APPDATA LOCALAPPDATA PROGRAMFILES PROGRAMDATA
	SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS HTTP_PROXY HTTPS_PROXY NO_PROXY
	CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS PKG_CONFIG_PATH LD_LIBRARY_PATH SDKROOT DEVELOPER_DIR
	GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOENV GOFLAGS GOWORK GOTOOLCHAIN GOEXPERIMENT GODEBUG GO111MODULE
	GOOS GOARCH GOAMD64 GOARM GOMAXPROCS GOPROXY GOPRIVATE GONOPROXY GONOSUMDB GOSUMDB
	CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS
	VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONUTF8
	NODE_PATH NODE_OPTIONS NVM_DIR VOLTA_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
	CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS JAVA_HOME MAVEN_HOME M2_HOME
	GEM_HOME GEM_PATH RBENV_ROOT RBENV_VERSION
`)

// urlWithLogin finds a URL, or a proxy's bare address, that carries a login.
var urlWithLogin = regexp.MustCompile(`://[^/\s]*@|^[^/\\\s:]+:[^/\\\s]*@`)

// ScrubbedEnv returns the harmless part of pawl's environment, followed by
// extra. Each extra is NAME=value, or a bare NAME to pass on pawl's own value.
// Of two values for one name the last counts.
func ScrubbedEnv(extra ...string) []string {
	env := []string{}
	for _, pair := range os.Environ() {
		if Harmless(pair) {
			env = append(env, pair)
		}
	}
	for _, pair := range extra {
		if strings.Contains(pair, "=") {
			env = append(env, pair)
		} else if value, ok := os.LookupEnv(pair); ok {
			env = append(env, pair+"="+value)
		}
	}
	return env
}

// Harmless reports whether ScrubbedEnv would keep a NAME=value pair.
func Harmless(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	known := slices.Contains(inherited, strings.ToUpper(name)) || strings.HasPrefix(name, "LC_")
	return known && !urlWithLogin.MatchString(value)
}
