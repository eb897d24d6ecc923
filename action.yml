name: ClawGuard
description: Lint agent skills, verify their code against their declarations, and report the reach that a pull request adds.

inputs:
  path:
    description: The folder under which skills are looked for.
    default: .
  sarif:
    description: The SARIF file to write, for code scanning.
    default: clawguard.sarif
  base:
    description: The commit to compare each skill's reach with. If it is empty, nothing is compared.
    default: ${{ github.event.pull_request.base.sha }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - shell: bash
      run: |
        CGO_ENABLED=0 GOBIN="$RUNNER_TEMP/clawguard" go install -C "$GITHUB_ACTION_PATH" ./cmd/clawguard
        # The output quotes the skills, whose text must not become a command to the runner.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$token"
        trap 'echo "::$token::"' EXIT
        PATH="$RUNNER_TEMP/clawguard:$PATH" "$GITHUB_ACTION_PATH/scripts/check-skills" "$SKILLS_PATH" "$SARIF_FILE" "$BASE_COMMIT"
      env:
        SKILLS_PATH: ${{ inputs.path }}
        SARIF_FILE: ${{ inputs.sarif }}
        BASE_COMMIT: ${{ inputs.base }}
