version: "2"

run:
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - nilerr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign

  exclusions:
    presets:
      - std-error-handling

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    revive:
      rules:
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disable-stuttering-check]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: time-equal
        - name: var-declaration

    # Imports point inward (docs/architecture.md). Tests may wire up any layer.
    depguard:
      rules:
        domain:
          files: ["${base-path}/domain/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/api, desc: the domain knows no surface }
            - { pkg: github.com/ballast-desk/ballast/console, desc: the domain knows no surface }
            - { pkg: github.com/ballast-desk/ballast/mcp, desc: the domain knows no surface }
            - { pkg: github.com/ballast-desk/ballast/infra, desc: declare an interface for infra to implement }
            - { pkg: github.com/labstack/echo, desc: HTTP belongs to the surfaces }
            - { pkg: github.com/mark3labs/mcp-go, desc: MCP belongs to the mcp surface }
            - { pkg: github.com/a-h/templ, desc: pages belong to the console }
            - { pkg: gorm.io, desc: SQL belongs to infra/postgres }
            - { pkg: github.com/jackc, desc: SQL belongs to infra/postgres }
            - { pkg: github.com/redis, desc: Redis belongs to infra/redis }
            - { pkg: github.com/go-redis, desc: Redis belongs to infra/redis }
            - { pkg: github.com/alicebob/miniredis, desc: Redis belongs to infra/redis }
        api:
          files: ["${base-path}/api/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/console, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/mcp, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/infra, desc: only package main wires infra in }
        console:
          files: ["${base-path}/console/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/api, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/mcp, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/infra, desc: only package main wires infra in }
        mcp:
          files: ["${base-path}/mcp/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/api, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/console, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/infra, desc: only package main wires infra in }
        infra:
          files: ["${base-path}/infra/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/api, desc: infra knows no surface }
            - { pkg: github.com/ballast-desk/ballast/console, desc: infra knows no surface }
            - { pkg: github.com/ballast-desk/ballast/mcp, desc: infra knows no surface }
