package secret

import (
	"slices"
	"strings"

	"github.com/clawguard/clawguard/internal/policy/programs"
)

// Service is a well-known API, and the variables that usually hold its key.
type Service struct {
	Variables programs.Set
	// Host is where its clients send the key, in a header. It is empty if each user has a host of their own.
	Host string
	// Domains are the service's, with all their subdomains.
	Domains programs.Set
	// Packages are its clients for Python and JavaScript that read the first variable themselves.
	Packages programs.Set
	// KeyElsewhere says that other code often puts the key in a URL or a body.
	KeyElsewhere bool
}

// Forges are the public hosts of git repositories.
const Forges programs.Set = "github.com gitlab.com bitbucket.org codeberg.org huggingface.co"

// Services are those that skills commonly use.
var Services = []Service{
	{Variables: "GH_TOKEN GITHUB_TOKEN GITHUB_PAT GITHUB_PERSONAL_ACCESS_TOKEN", Host: "api.github.com", Domains: "github.com githubusercontent.com githubcopilot.com github.ai"},
	{Variables: "GITLAB_TOKEN", Host: "gitlab.com", Domains: "gitlab.com"},
	{Variables: "GIT_TOKEN", Domains: Forges},
	{Variables: "NPM_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN"},

	{Variables: "ANTHROPIC_API_KEY", Host: "api.anthropic.com", Domains: "anthropic.com", Packages: "anthropic @anthropic-ai/sdk @ai-sdk/anthropic langchain_anthropic"},
	{Variables: "OPENAI_API_KEY", Host: "api.openai.com", Domains: "openai.com", Packages: "openai @ai-sdk/openai langchain_openai"},
	{Variables: "GEMINI_API_KEY GOOGLE_API_KEY", Host: "generativelanguage.googleapis.com", Domains: "googleapis.com",
		Packages: "google.genai @google/genai @google/generative-ai", KeyElsewhere: true},
	{Variables: "OPENROUTER_API_KEY", Host: "openrouter.ai", Domains: "openrouter.ai"},
	{Variables: "GROQ_API_KEY", Host: "api.groq.com", Domains: "groq.com", Packages: "groq groq-sdk"},
	{Variables: "MISTRAL_API_KEY", Host: "api.mistral.ai", Domains: "mistral.ai"},
	{Variables: "XAI_API_KEY", Host: "api.x.ai", Domains: "x.ai"},
	{Variables: "DEEPSEEK_API_KEY", Host: "api.deepseek.com", Domains: "deepseek.com"},
	{Variables: "PERPLEXITY_API_KEY", Host: "api.perplexity.ai", Domains: "perplexity.ai"},
	{Variables: "HF_TOKEN HUGGINGFACE_TOKEN HUGGING_FACE_HUB_TOKEN", Host: "huggingface.co", Domains: "huggingface.co hf.co huggingface.cloud"},
	{Variables: "REPLICATE_API_TOKEN", Host: "api.replicate.com", Domains: "replicate.com", Packages: "replicate"},
	{Variables: "ELEVENLABS_API_KEY", Host: "api.elevenlabs.io", Domains: "elevenlabs.io"},
	{Variables: "FAL_KEY", Domains: "fal.ai fal.run fal.media"},
	{Variables: "NVIDIA_API_KEY NGC_API_KEY", Domains: "nvidia.com"},

	{Variables: "BRAVE_API_KEY BRAVE_SEARCH_API_KEY", Host: "api.search.brave.com", Domains: "brave.com"},
	{Variables: "EXA_API_KEY", Host: "api.exa.ai", Domains: "exa.ai", Packages: "exa_py exa-js"},
	{Variables: "FIRECRAWL_API_KEY", Host: "api.firecrawl.dev", Domains: "firecrawl.dev"},
	{Variables: "TAVILY_API_KEY", Host: "api.tavily.com", Domains: "tavily.com", KeyElsewhere: true},

	{Variables: "LINEAR_API_KEY", Host: "api.linear.app", Domains: "linear.app"},
	{Variables: "NOTION_TOKEN NOTION_API_KEY", Host: "api.notion.com", Domains: "notion.com"},
	{Variables: "SLACK_BOT_TOKEN SLACK_TOKEN SLACK_USER_TOKEN", Host: "slack.com", Domains: "slack.com", KeyElsewhere: true},
	{Variables: "DISCORD_BOT_TOKEN DISCORD_TOKEN", Host: "discord.com", Domains: "discord.com", KeyElsewhere: true},
	{Variables: "FIGMA_TOKEN FIGMA_ACCESS_TOKEN", Host: "api.figma.com", Domains: "figma.com"},
	{Variables: "AIRTABLE_API_KEY AIRTABLE_TOKEN", Host: "api.airtable.com", Domains: "airtable.com"},
	{Variables: "STRIPE_SECRET_KEY STRIPE_API_KEY", Host: "api.stripe.com", Domains: "stripe.com"},
	{Variables: "RESEND_API_KEY", Host: "api.resend.com", Domains: "resend.com"},
	{Variables: "SENDGRID_API_KEY", Host: "api.sendgrid.com", Domains: "sendgrid.com"},
	{Variables: "CLOUDFLARE_API_TOKEN", Host: "api.cloudflare.com", Domains: "cloudflare.com"},
	{Variables: "VERCEL_TOKEN", Host: "api.vercel.com", Domains: "vercel.com"},
	{Variables: "SENTRY_AUTH_TOKEN", Domains: "sentry.io"},
}

// ServiceOf returns the service whose key a variable usually holds, or nil.
func ServiceOf(variable string) *Service {
	if i := slices.IndexFunc(Services, func(s Service) bool { return s.Variables.Has(variable) }); i >= 0 {
		return &Services[i]
	}
	return nil
}

// Owns reports whether a host is the service's.
func (s *Service) Owns(host string) bool {
	for domain := range s.Domains.All() {
		if host == domain || strings.HasSuffix(host, "."+domain) {
			return true
		}
	}
	return false
}

// Caution says why the pair may send one service's key to another, or is empty.
func (b Binding) Caution() string {
	switch s := ServiceOf(b.Name); {
	case s == nil || s.Owns(b.Host):
		return ""
	case s.Host == "":
		return "$" + b.Name + " may hold your key for another host than " + b.Host
	default:
		return "$" + b.Name + " usually holds your key for " + s.Host + ", and " + b.Host + " is not known to belong to that service"
	}
}
