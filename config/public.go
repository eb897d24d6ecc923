package config

import "go.yaml.in/yaml/v3"

// PublicConfig returns a config.yaml that selects n, for someone else's home. It
// leaves out every URL, since one may hold a token.
func (n Network) PublicConfig() []byte {
	public := map[string]any{"version": fileVersion, "network": n.Name}
	if !n.IsLocal() {
		public["networks"] = map[string]any{n.Name: map[string]any{"chain_id": n.ChainID, "registry": n.Registry}}
	}
	text, _ := yaml.Marshal(public) // text and integers always encode
	return text
}
