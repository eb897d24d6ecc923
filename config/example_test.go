package config_test

import (
	"fmt"
	"log"
	"os"

	"github.com/clawguard/clawguard/config"
)

// The caller's options win over config.yaml, which wins over the defaults.
func ExampleLoad() {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	if err := os.WriteFile(config.Home(home).ConfigFile(), []byte("network: galileo\nrefresh: {max_age: 5m}\n"), 0o600); err != nil {
		log.Panic(err)
	}

	settings, err := config.Load(config.Options{Home: home, Network: config.Local})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(settings.Network.Name, settings.Network.Parent)
	fmt.Println(settings.Refresh.MaxAge, settings.Refresh.Interval)
	// Output:
	// local skills.clawhub.eth
	// 5m0s 10s
}
