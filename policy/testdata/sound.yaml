rules:
  - effect: deny
    action: shell.execute
    resource: "git push *"
    examples:
      match: git push origin main
