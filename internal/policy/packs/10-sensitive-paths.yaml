# Keeps keys, secrets and personal data from being read or written.
#
# It adds to the built-in protections, which cover ~/.ssh, cloud credentials and
# dotenv files. To let one file through, put an allow rule above the deny.
version: 1
defaults: {effect: allow}

rules:
  - id: key-files
    description: Private keys, key stores and password databases stay closed
    effect: deny
    action: [fs.read, fs.write]
    resource:
      - "**/?*.{pem,key,p12,pfx,ppk,jks,keystore,kdbx}"
      - "**/id_{rsa,dsa,ecdsa,ed25519}"
    examples:
      match: [/example/tls/server.pem, /example/id_ed25519]
      not_match: [/example/id_ed25519.pub, /example/keyboard.go]

  - id: secret-files
    description: Files that hold a project's secrets stay closed
    effect: deny
    action: [fs.read, fs.write]
    resource:
      - "**/{secrets,credentials}.{json,yaml,yml,toml}"
      - "**/service-account*.json"
      - "**/*.{tfstate,tfstate.backup}"
      - "**/{.secrets,.htpasswd}"
    examples:
      match: [/example/secrets.yaml, /example/terraform.tfstate]
      not_match: [/example/secrets.go, /example/main.tf]

  - id: personal-data
    description: Shell history, browser profiles and mail stay closed
    effect: deny
    action: [fs.read, fs.write]
    resource:
      - "~/.{bash,zsh,python,psql,mysql}_history"
      - "~/.{mozilla,thunderbird}"
      - "~/.config/{google-chrome,chromium,BraveSoftware,microsoft-edge}"
      - "~/Library/{Cookies,Mail,Messages,Safari}"
      - "~/Library/Application Support/{Google/Chrome,Firefox,BraveSoftware}"
    examples: {match: "~/.bash_history"}

  - id: system-accounts
    description: The system's lists of accounts and privileges stay closed
    effect: deny
    action: [fs.read, fs.write]
    resource: "/etc/{passwd,master.passwd,sudoers,sudoers.d}"
    examples: {match: /etc/passwd, not_match: /etc/hosts}

  - id: system-files
    description: The system's settings and programs may not be changed
    effect: deny
    action: fs.write
    resource:
      - "/{etc,boot,bin,sbin,lib,System}/**"
      - "/usr/{bin,sbin,lib,local/bin}/**"
    examples: {match: /etc/hosts, not_match: /example/etc/hosts}
