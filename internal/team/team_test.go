package team_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clawguard/clawguard/config"
	"github.com/clawguard/clawguard/internal/team"
	"github.com/clawguard/clawguard/storage"
)

// crew is a team with a secret for each member.
type crew struct {
	*team.State
	secrets map[string]team.Secret
}

func found(t testing.TB) *crew {
	c := &crew{State: new(team.State), secrets: map[string]team.Secret{"admin": team.NewSecret()}}
	require.NoError(t, c.do("admin", team.Change{Kind: team.Found, Team: "acme", Member: "admin", Token: team.TokenHash(c.secrets["admin"].Token())}))
	return c
}

func (c *crew) do(who string, change team.Change) error {
	parsed, err := team.Parse(change.Sign(c.secrets[who], c.State).Line())
	if err != nil {
		return err
	}
	next, err := c.With(parsed)
	if err == nil {
		c.State = next
	}
	return err
}

// newKey returns a change that brings in a new secret, which is kept under a name.
func (c *crew) newKey(name string, change team.Change) team.Change {
	secret := team.NewSecret()
	c.secrets[name], change.Key, change.Token = secret, secret.Key(), team.TokenHash(secret.Token())
	return change
}

func (c *crew) invite(by, name string, role team.Role) error {
	return c.do(by, c.newKey("link of "+name, team.Change{Kind: team.Invite, Member: name, Role: role, Expires: time.Now().Add(time.Hour)}))
}

func (c *crew) join(name string) error {
	return c.do("link of "+name, c.newKey(name, team.Change{Kind: team.Join}))
}

func (c *crew) add(t *testing.T, name string, role team.Role) {
	require.NoError(t, c.invite("admin", name, role))
	require.NoError(t, c.join(name))
}

func (c *crew) publish(who, id, content string) error {
	return c.do(who, team.Change{Kind: team.Publish, Skill: id, Version: uint32(len(c.Skills[id].Versions) + 1), File: storage.RefOf([]byte(content))})
}

func TestWhoMayMakeWhichChange(t *testing.T) {
	file := storage.RefOf([]byte("file"))
	for name, want := range map[string]struct {
		change team.Change
		who    string
	}{
		"invite":            {team.Change{Kind: team.Invite, Member: "new", Role: team.Reader}, "admin"},
		"token":             {team.Change{Kind: team.Share, Member: "ci", Role: team.Reader}, "admin"},
		"role":              {team.Change{Kind: team.SetRole, Member: "reader", Role: team.Admin}, "admin"},
		"remove":            {team.Change{Kind: team.Remove, Member: "other"}, "admin"},
		"cut off no key":    {team.Change{Kind: team.CutOff, Member: "other"}, ""},
		"leave":             {team.Change{Kind: team.Leave}, "reader owner other"},
		"new skill":         {team.Change{Kind: team.Publish, Skill: "new", Version: 1, File: file}, "admin owner other"},
		"new version":       {team.Change{Kind: team.Publish, Skill: "owned", Version: 2, File: file}, "admin owner"},
		"curate":            {team.Change{Kind: team.Publish, Skill: "owned", Version: 2, File: file, Curated: true}, "admin"},
		"revoke":            {team.Change{Kind: team.Revoke, Skill: "owned"}, "admin owner"},
		"block":             {team.Change{Kind: team.Block, Skill: "bad", File: file}, "admin"},
		"attest":            {team.Change{Kind: team.Attest, Manifest: file.SHA256, Verdict: 1, File: file}, "admin owner other"},
		"policy":            {team.Change{Kind: team.Policy, Version: 1, File: file}, "admin"},
		"a skipped version": {team.Change{Kind: team.Policy, Version: 2, File: file}, ""},
		"join":              {team.Change{Kind: team.Join}, "link-of-guest"},
		"found again":       {team.Change{Kind: team.Found, Team: "mine", Member: "me"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := found(t)
			for member, role := range map[string]team.Role{"reader": team.Reader, "owner": team.Publisher, "other": team.Publisher, "gone": team.Admin} {
				c.add(t, member, role)
			}
			require.NoError(t, c.do("admin", team.Change{Kind: team.Remove, Member: "gone"}))
			require.NoError(t, c.invite("admin", "guest", team.Admin))
			require.NoError(t, c.publish("owner", "owned", "one"))
			c.secrets["stranger"] = team.NewSecret()
			before := c.State
			for _, who := range []string{"admin", "owner", "other", "reader", "gone", "stranger", "link of guest", "link of reader"} {
				c.State = before
				err := c.do(who, c.newKey("unused", want.change))
				allowed := strings.Contains(" "+want.who+" ", " "+strings.ReplaceAll(who, " ", "-")+" ")
				require.Equal(t, allowed, err == nil, "%s: %v", who, err)
			}
		})
	}
}

func TestARemovedMembersSkillsPassToTheAdminAndTheirLinksEnd(t *testing.T) {
	c := found(t)
	c.add(t, "dev", team.Admin)
	require.NoError(t, c.publish("dev", "deploy", "one"))
	require.NoError(t, c.invite("dev", "friend", team.Admin))
	require.NoError(t, c.do("admin", team.Change{Kind: team.Remove, Member: "dev"}))
	require.Equal(t, "admin", c.Skills["deploy"].Owner)
	require.ErrorIs(t, c.join("friend"), team.ErrForbidden)

	c.add(t, "dev", team.Publisher)
	require.ErrorIs(t, c.publish("dev", "deploy", "two"), team.ErrForbidden, "a new member of that name is somebody else")
}

func TestALinkGivesNoMoreThanTheRoleThatItNamed(t *testing.T) {
	c := found(t)
	c.add(t, "dev", team.Reader)
	require.NoError(t, c.invite("admin", "dev", team.Reader))
	require.NoError(t, c.do("admin", team.Change{Kind: team.SetRole, Member: "dev", Role: team.Admin}))
	require.ErrorContains(t, c.join("dev"), "has become admin")
}

// Whatever members try, a team keeps an admin, no revocation is undone, no earlier state changes, and a home's copy gives the same state.
func TestRandomHistories(t *testing.T) {
	for seed := range uint64(8) {
		random, c := rand.New(rand.NewPCG(seed, 19)), found(t)
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		name := func() string { return pick("admin", "admin", "a", "b", "c") }
		revoked := map[string]bool{}
		for range 150 {
			before, role, id := c.State, team.Role(pick("member", "publisher", "admin")), pick("x", "y")
			shown := fmt.Sprint(before.Members, before.Keys, before.Skills)
			switch random.IntN(8) {
			case 0:
				_ = c.invite(name(), name(), role)
			case 1:
				_ = c.do("link of "+name(), c.newKey(pick("a", "b", "c"), team.Change{Kind: team.Join}))
			case 2:
				_ = c.do(name(), team.Change{Kind: team.Kind(pick("role", "role", "remove", "leave")), Member: name(), Role: role})
			case 3:
				_ = c.do(name(), team.Change{Kind: team.Revoke, Skill: id, Version: random.Uint32N(6)})
			default:
				_ = c.publish(name(), id, fmt.Sprint(random.IntN(30)))
			}
			require.Equal(t, shown, fmt.Sprint(before.Members, before.Keys, before.Skills))
			admins := 0
			for _, key := range c.Keys {
				if m, err := c.Member(key.Member); key.State == team.Active {
					require.NoError(t, err)
					admins += map[team.Role]int{team.Admin: 1}[m.Role]
				}
			}
			require.Positive(t, admins)
			for id, skill := range c.Skills {
				require.False(t, c.Members[skill.Owner].Removed)
				for _, v := range skill.Versions {
					content := id + v.File.SHA256.String()
					require.False(t, revoked[content] && v.RevokedBy == "")
					revoked[content] = v.RevokedBy != ""
				}
			}
		}
		require.Greater(t, len(c.History), 10)
		home := team.Home{Home: config.Home(t.TempDir())}
		require.NoError(t, home.WriteHistory(c.State))
		require.Equal(t, c.State, home.State(team.Seen{Number: len(c.History), Head: c.Head()}))
	}
}

func TestNoAlteredByteOfAChangePasses(t *testing.T) {
	c := found(t)
	require.NoError(t, c.publish("admin", "deploy", "one"))
	line := c.History[1].Line()
	for i := range line {
		altered := bytes.Clone(line)
		altered[i] ^= 1 << (i % 7)
		_, err := team.Parse(altered)
		require.Error(t, err, "%s", altered)
	}
}

func TestADamagedCopyIsNoHistory(t *testing.T) {
	c, home := found(t), team.Home{Home: config.Home(t.TempDir())}
	c.add(t, "dev", team.Reader)
	require.NoError(t, home.WriteHistory(c.State))
	text, err := os.ReadFile(home.File("history.jsonl"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(home.File("history.jsonl"), bytes.Replace(text, []byte(`"role":"member"`), []byte(`"role":"admin"`), 1), 0o600))
	require.Empty(t, home.State(team.Seen{Number: 3, Head: c.Head()}).History)
}

func someLink() team.Link {
	return team.Link{Address: team.Address{URL: "https://hub.example:8443", Pin: storage.Hash{1}, OwnCertificate: true}, Team: storage.Hash{2}, Secret: team.Secret{Seed: storage.Hash{3}}}
}

func TestALinkSurvivesAChatAndNoSlipPasses(t *testing.T) {
	link := someLink()
	text := link.Text()
	for _, sent := range []string{text, " " + text + "\r\n", "<" + text + ">", "`" + text + "`.", text[:70] + "\n  " + text[70:],
		"dana (publisher): " + text, "“" + text + "”", "(" + text + ")", "\ufeff" + text[:70] + "\u200b" + text[70:]} {
		parsed, err := team.ParseLink(sent)
		require.NoError(t, err)
		require.Equal(t, link, parsed)
	}
	for i := range text {
		for _, slip := range []string{text[:i], text[:i] + text[i+1:], text[:i] + "Q" + text[i+1:]} {
			if _, err := team.ParseLink(slip); slip != text {
				require.Error(t, err, slip)
				require.NotContains(t, err.Error(), text[len(text)-40:len(text)-20])
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(found(f).History[0].Line())
	f.Add([]byte(someLink().Text()))
	f.Fuzz(func(t *testing.T, text []byte) {
		if change, err := team.Parse(text); err == nil {
			require.Equal(t, text, change.Line())
		}
		if link, err := team.ParseLink(string(text)); err == nil {
			again, err := team.ParseLink(link.Text())
			require.NoError(t, err)
			require.Equal(t, link, again)
		}
	})
}

func TestCuttingOffAMachineEndsItsKeyAndTheLinksThatItMayHaveMade(t *testing.T) {
	c := found(t)
	c.add(t, "dana", team.Admin)
	require.NoError(t, c.publish("dana", "deploy", "one"))
	require.NoError(t, c.invite("dana", "finder", team.Admin))
	c.secrets["lost"] = c.secrets["dana"]
	c.add(t, "dana", team.Admin)
	c.add(t, "dev", team.Publisher)
	cut := team.Change{Kind: team.CutOff, Member: "dana", Key: c.secrets["lost"].Key()}
	require.ErrorIs(t, c.do("dev", cut), team.ErrForbidden)
	require.ErrorContains(t, c.do("lost", cut), "own key")
	require.NoError(t, c.do("dana", cut))

	require.ErrorIs(t, c.publish("lost", "deploy", "two"), team.ErrForbidden)
	require.ErrorIs(t, c.join("finder"), team.ErrForbidden)
	require.NoError(t, c.publish("dana", "deploy", "two"))
	require.Equal(t, "dana", c.Skills["deploy"].Owner)
}

func readHistory(t *testing.T, text []byte) (*team.State, error) {
	path := filepath.Join(t.TempDir(), "history.jsonl")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return team.ReadHistory(path)
}

func TestAHistorySurvivesAnEditorButNoEdit(t *testing.T) {
	c := found(t)
	c.add(t, "dev", team.Reader)
	saved := "\ufeff" + strings.ReplaceAll(string(c.Lines()), "\n", " \r\n\r\n")
	state, err := readHistory(t, []byte(saved))
	require.NoError(t, err)
	require.Equal(t, c.Lines(), state.Lines())
	_, err = readHistory(t, []byte(strings.Replace(saved, `"role":"member"`, `"role":"admin"`, 1)))
	require.ErrorContains(t, err, "line 3: change 2 does not match its signature); use an unedited copy")
}

// FuzzHistory has an admin sign whatever it is given, so that it reaches the rules.
func FuzzHistory(f *testing.F) {
	c := found(f)
	require.NoError(f, c.invite("admin", "dev", team.Publisher))
	require.NoError(f, c.join("dev"))
	require.NoError(f, c.publish("dev", "deploy", "one"))
	f.Add(c.Lines())
	f.Add([]byte(`{"kind":"revoke","skill":"deploy","version":1}` + "\n" + `{"kind":"remove","member":"dev"}`))
	f.Add([]byte(`{"kind":"role","member":"dev","role":"admin"}` + "\n" + `{"kind":"policy","version":1}` + "\n" + `{"kind":"leave"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if state, err := readHistory(t, text); err == nil {
			require.NotZero(t, state.ID())
		}
		grown := *c
		for line := range bytes.Lines(text) {
			var change team.Change
			if json.Unmarshal(line, &change) == nil {
				_ = grown.do("admin", change) // most are refused
			}
		}
		state, err := readHistory(t, grown.Lines())
		require.NoError(t, err)
		require.Equal(t, grown.Members, state.Members)
		require.True(t, state.Follows(c.State))
	})
}
