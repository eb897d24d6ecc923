package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWellKnownKeyForAForeignHostGetsACaution(t *testing.T) {
	for b, foreign := range map[Binding]bool{
		{Name: "GH_TOKEN", Host: "uploads.github.com"}:       false,
		{Name: "GIT_TOKEN", Host: "gitlab.com"}:              false,
		{Name: "WEATHER_KEY", Host: "a.example"}:             false,
		{Name: "GH_TOKEN", Host: "api.github.com.a.example"}: true,
		{Name: "GH_TOKEN", Host: "notgithub.com"}:            true,
		{Name: "OPENAI_API_KEY", Host: "api.anthropic.com"}:  true,
		{Name: "NPM_TOKEN", Host: "a.example"}:               true,
	} {
		assert.Equal(t, foreign, b.Caution() != "", b)
	}
}

func TestEachServiceOwnsItsHostAndItsVariables(t *testing.T) {
	for i := range Services {
		s := &Services[i]
		assert.True(t, s.Host == "" && s.Packages == "" || s.Owns(s.Host), s.Variables)
		for name := range s.Variables.All() {
			assert.Same(t, s, ServiceOf(name), name)
		}
	}
}
