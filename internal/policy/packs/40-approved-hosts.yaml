# Lets calls reach a list of code and documentation hosts, over HTTPS only.
#
# Edit the list to suit. It binds fetch tools, curl and wget, and the URLs that
# any other command names. A host that takes uploads can carry data out.
version: 1
defaults: {effect: allow}

rules:
  - id: hosts
    description: These hosts are approved
    effect: allow
    action: net.http
    resource:
      - https://github.com
      - https://api.github.com
      - https://codeload.github.com
      - https://docs.github.com
      - https://raw.githubusercontent.com
      - https://gitlab.com
      - https://developer.mozilla.org
      - https://docs.python.org
      - https://doc.rust-lang.org
      - https://go.dev
      - https://nodejs.org
      - https://stackoverflow.com
      - "https://*.wikipedia.org"
    examples:
      match: ["https://github.com/golang/go", "https://en.wikipedia.org/wiki/Go"]
      not_match: ["http://github.com/", "https://github.com.example.com/"]

  - id: other-hosts
    description: Only the approved hosts may be reached
    effect: deny
    action: net.http
    examples: {match: "https://example.com/"}
