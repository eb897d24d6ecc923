# Denies all but reading the workspace, writing output and a few commands that only look.
#
# Add an allow rule for each tool, command and host that the service needs.
# This file loads after the other packs, and each of its rules replaces theirs
# of the same id, so that none of them loosens it.
version: 1
mode: strict
defaults: {effect: deny}

rules:
  - id: read-workspace
    description: The workspace may be read
    effect: allow
    action: fs.read
    resource: "./**"
    examples: {match: "."}

  - id: read-skills
    description: Installed skills may be read, or none could be loaded
    effect: allow
    action: fs.read
    resource:
      - SKILL_FOLDERS
    examples: {match: "~/.claude/skills"}

  - id: write-workspace
    description: Only the workspace's folders for output may be written
    effect: allow
    action: fs.write
    resource: ["./output/**", "./logs/**", "./tmp/**"]
    examples: {match: output}

  # To open the network, make this an allow with a list of hosts under resource.
  # Or delete it, and the list of the approved-hosts pack stands.
  - id: hosts
    description: No host may be reached
    effect: deny
    action: net.http
    examples: {match: "https://example.com/"}

  - id: hard-to-undo
    description: Nothing is published, deployed or discarded from here
    effect: deny
    action: shell.execute
    resource: ["git push *", "git reset *", "git clean *", "kubectl *", "terraform *"]
    examples: {match: git push, not_match: git status}

  - id: looking-commands
    description: Commands that only look may run
    effect: allow
    action: shell.execute
    resource: ["ls *", "cat *", "head *", "tail *", "wc *", "grep *", "cut *", "diff *", "stat *", "date"]
    examples:
      match: "cat report.txt | grep -c error"
      not_match: ["python3 job.py", "ls; rm report.txt"]
