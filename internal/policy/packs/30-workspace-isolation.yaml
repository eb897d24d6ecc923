# Keeps reads and writes inside the workspace.
#
# That holds for file tools, for redirects and for the paths that a command
# names. What a program opens of its own accord cannot be seen from the call.
# A path known only at run time, as in `xargs cat`, counts as outside.
version: 1
defaults: {effect: allow}

# Further folders that count as the workspace:
# workspace: [/tmp, ~/notes]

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
    description: The workspace may be written
    effect: allow
    action: fs.write
    resource: "./**"
    examples: {match: "."}

  - id: outside-workspace
    description: Files outside the workspace are out of reach
    effect: deny
    action: [fs.read, fs.write]
    examples: {match: /etc/hosts}
