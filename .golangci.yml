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

    # Imports point inward (docs/reference/architecture.md). Tests may wire up any layer.
    depguard:
      rules:
        app:
          files: ["$all", "!${base-path}/main.go", "!${base-path}/e2e/**"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/app, desc: only main and the tests in e2e import app }
        domain:
          files: ["${base-path}/domain/**", "!$test", "!${base-path}/domain/gate/gatetest/**"]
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
        ledger:
          files: ["${base-path}/domain/ledger/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/domain/recall, desc: the ledger knows none of its readers }
            - { pkg: github.com/ballast-desk/ballast/domain/gate, desc: the ledger knows none of its readers }
            - { pkg: github.com/ballast-desk/ballast/domain/report, desc: the ledger knows none of its readers }
            - { pkg: github.com/ballast-desk/ballast/domain/pause, desc: the ledger knows none of its readers }
            - { pkg: github.com/ballast-desk/ballast/domain/risk, desc: the ledger knows none of its readers }
            - { pkg: github.com/ballast-desk/ballast/domain/desk, desc: the ledger knows none of its readers }
            - { pkg: github.com/ballast-desk/ballast/domain/tradememory, desc: the ledger knows none of its readers }
        api:
          files: ["${base-path}/api/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/console, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/mcp, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/infra, desc: only app wires infra in }
        console:
          files: ["${base-path}/console/**", "!$test", "!${base-path}/console/consoletest/**"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/api, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/mcp, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/infra, desc: only app wires infra in }
        console-sections:
          files: ["${base-path}/console/pages/**", "!${base-path}/console/pages/overview/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/console/pages, desc: sections share code through console/parts }
        console-shared:
          files: ["${base-path}/console/web/**", "${base-path}/console/parts/**", "${base-path}/console/ui/**", "${base-path}/console/chart/**", "${base-path}/console/format/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/console/pages, desc: only the root of console lists the sections }
            - { pkg: github.com/ballast-desk/ballast/console$, desc: only the root of console lists the sections }
        console-web:
          files: ["${base-path}/console/web/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/console/parts, desc: parts are built on web }
        console-drawing:
          files: ["${base-path}/console/ui/**", "${base-path}/console/chart/**", "${base-path}/console/format/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/console/web, desc: drawing knows nothing of requests }
            - { pkg: github.com/ballast-desk/ballast/console/parts, desc: drawing knows nothing of requests }
        mcp:
          files: ["${base-path}/mcp/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/api, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/console, desc: surfaces do not import each other }
            - { pkg: github.com/ballast-desk/ballast/infra, desc: only app wires infra in }
        infra:
          files: ["${base-path}/infra/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/api, desc: infra knows no surface }
            - { pkg: github.com/ballast-desk/ballast/console, desc: infra knows no surface }
            - { pkg: github.com/ballast-desk/ballast/mcp, desc: infra knows no surface }
        files:
          files: ["${base-path}/infra/files/**", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/infra/postgres, desc: a reader of files knows no database }
            - { pkg: github.com/ballast-desk/ballast/infra/localdb, desc: a reader of files knows no database }
            - { pkg: github.com/ballast-desk/ballast/infra/redis, desc: a reader of files knows no database }
            - { pkg: github.com/jackc, desc: a reader of files knows no database }
            - { pkg: gorm.io, desc: a reader of files knows no database }
        postgres:
          files: ["${base-path}/infra/postgres/*.go", "!$test"]
          deny:
            - { pkg: github.com/ballast-desk/ballast/infra/postgres/, desc: the stores are built on this package }
