# scripts/release runs this, once it has written build/.
version: 2
project_name: clawguard

builds:
  - &binary
    id: clawguard
    binary: clawguard
    main: ./cmd/clawguard
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    # The Go toolchain stamps the tag, which `clawguard version` prints.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *binary
    id: clawguard-hook
    binary: clawguard-hook
    main: ./cmd/clawguard-hook

archives:
  - wrap_in_directory: true
    files:
      - "*.md"
      - LICENSE
      - docs/*.md
      - docs/guides/*.md
      - contracts/README.md
      - docs/*.png
      - skills/*/**
      - { src: build/NOTICES.txt, strip_parent: true }
      - { src: build/completions/*, dst: completions, strip_parent: true }

# With this, anyone can link another go-ethereum, as the LGPL asks.
source:
  enabled: true
  name_template: "{{ .ProjectName }}_{{ .Version }}_source"
  prefix_template: "{{ .ProjectName }}_{{ .Version }}_source/"

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  draft: true
  prerelease: auto
  header: CHANGELOG.md, in each archive, says what changed and how to upgrade.
