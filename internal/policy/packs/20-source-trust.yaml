# Lets strangers' messages and web pages read the workspace, and do nothing else.
#
# The sources trusted_ui, trusted_api and system are not limited. A call that
# names no source counts as untrusted, so the caller has to set one.
version: 1
defaults: {effect: allow}

rules:
  - id: read-workspace
    description: The workspace may be read
    effect: allow
    action: fs.read
    resource: "./**"
    examples: {match: "."}

  - id: untrusted-source
    description: A request from an untrusted or unnamed source may only read the workspace
    effect: deny
    action: "*"
    when: {source: [untrusted_dm, web_content]}
    examples: {match: [make test, "https://example.com/"]}
