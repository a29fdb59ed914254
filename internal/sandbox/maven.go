package sandbox

import (
	"encoding/xml"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawl/pawl/internal/text"
)

// mavenSettings is what Maven needs of settings.xml to find its downloads again, since it files each under the
// id of the repository or mirror that it came from. Servers, proxies and properties hold logins, and stay out.
type mavenSettings struct {
	XMLName         xml.Name          `xml:"settings"`
	LocalRepository string            `xml:"localRepository,omitempty"`
	Mirrors         []mavenRepository `xml:"mirrors>mirror"`
	Profiles        []struct {
		ID           string            `xml:"id"`
		ByDefault    string            `xml:"activation>activeByDefault,omitempty"`
		Repositories []mavenRepository `xml:"repositories>repository"`
		Plugins      []mavenRepository `xml:"pluginRepositories>pluginRepository"`
	} `xml:"profiles>profile"`
	Active []string `xml:"activeProfiles>activeProfile"`
}

type mavenRepository struct {
	ID       string  `xml:"id"`
	URL      address `xml:"url"`
	MirrorOf string  `xml:"mirrorOf,omitempty"`
}

// An address is a URL that is written without its login and query.
type address string

func (a address) MarshalText() ([]byte, error) {
	parsed, err := url.Parse(strings.TrimSpace(string(a)))
	if err != nil || parsed.Scheme == "" {
		parsed = &url.URL{Scheme: "https", Host: "unknown.invalid"}
	}
	parsed.User, parsed.RawQuery = nil, ""
	return []byte(parsed.String()), nil
}

// addMaven shows the user's settings without their secrets, and the downloads that they name.
func (s *Sandbox) addMaven(home string) error {
	var settings mavenSettings
	content, _ := os.ReadFile(filepath.Join(home, ".m2", "settings.xml"))
	decoder := xml.NewDecoder(strings.NewReader(text.Decode(content)))
	decoder.CharsetReader = asItIs
	if decoder.Decode(&settings) != nil {
		return nil //nolint:nilerr // There are none, or Maven cannot read them either.
	}
	settings.LocalRepository = strings.NewReplacer("${user.home}", home, "${env.HOME}", home).Replace(strings.TrimSpace(settings.LocalRepository))
	s.view.add(Disposable, settings.LocalRepository)
	harmless, err := xml.Marshal(settings)
	if err != nil {
		return err
	}
	return s.addFile(filepath.Join(s.view.follow(home), ".m2", "settings.xml"), harmless)
}

func asItIs(_ string, input io.Reader) (io.Reader, error) { return input, nil }
