version: "1.0"
ssrf_whitelist: ["localhost:8080", "example.com:443"]
rules:
  - {name: no-billing, effect: DENY, principals: ["*"], actions: ["http.*"], resources: ["*/billing/*", "*tracker*", "https://*/admin/*"]}
  - {name: no-secrets, effect: deny, principals: ["*"], actions: [file.read, fs.write], resources: ["*.pem", "/srv/*/private/*", 'C:\Windows\*']}
  - {name: no-force, effect: deny, principals: ["*"], actions: [cli.exec, bash], resources: ["git push*--force*", "git rm *.db"]}
  - {name: no-pay, effect: deny, principals: ["*"], actions: [browser.click], resources: ["button[data-pay*"]}
  - {name: no-posts, effect: deny, principals: ["*"], actions: [http.post], resources: ["*"]}
  - name: wiki
    effect: ALLOW
    principals: ["agent:docs-*"]
    actions: [http.fetch]
    resources: ["https://wiki.example.org/*"]
    required_labels: ["source:trusted_ui", approved]
  - {name: web, effect: allow, principals: ["*"], actions: ["http.*"], resources: ["https://*", "http://localhost:8080/*"]}
  - {name: files, effect: allow, principals: ["*"], actions: ["fs.*"], resources: ["/srv/*"]}
  - {name: git, effect: allow, principals: ["*"], actions: [cli.exec], resources: ["git *"]}
  - {name: git, effect: allow, principals: ["*"], actions: [cli.exec], resources: ["make"]}
  - {name: buy, effect: allow, principals: ["*"], actions: [shop.buy], resources: ["*"], conditions: [{price_under: 40}]}
  - name: click
    effect: allow
    principals: ["*"]
    actions: [browser.click]
    resources: ["*"]
    conditions: {deny_patterns: [delete], reason: Clicking is harmless}
  - {name: too-late, effect: deny, principals: ["*"], actions: [fs.read], resources: ["/srv/hr/*"]}
  - {name: the-rest, effect: deny, principals: ["*"], actions: ["*"], resources: ["*"]}
