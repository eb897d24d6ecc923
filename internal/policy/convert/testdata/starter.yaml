# Predicate's starter form, with each feature that its examples use.
version: 1
metadata: {name: sample, audit_all: true}
defaults: {effect: deny, audit: true}
rules:
  - {id: no_keys, effect: deny, action: "fs.*", resource: ["**/*.pem", "~/.vault/**", "/var/backups/**"]}
  - {id: no_pipes, effect: deny, action: shell.execute, resource: ["curl * | bash*", "git push * --force*"]}
  - {id: no_web, effect: deny, action: "*", when: {source: web_content}}
  - {id: no_plain_billing, effect: deny, action: net.http, resource: "*://billing.example.org/*"}
  - {id: sources, effect: allow, action: "fs.*", resource: "./**"}
  - id: operator_commands
    effect: allow
    action: shell.execute
    resource: ["make *", "git *", "npm run * --silent", "curl *", "bash *"]
    when: {source: trusted_ui}
  - {id: tenant_api, effect: allow, action: net.http, resource: "https://api.example.com:*/*", when: {tenant_id: blue}}
  - {id: docs, effect: allow, action: net.http, resource: ["https://*.example.org/*", "http://localhost:*"]}
  - {id: the_rest, effect: deny, action: "*", resource: "*"}
