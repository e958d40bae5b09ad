name: terminal
description: Four terminal tasks in Harbor's format, attempted by their own solutions and by doing nothing.
cases: ./tasks # each folder with a task.toml is a case
sandbox: docker # or podman

# models:
#   main: { provider: anthropic, model: claude-sonnet-4-5 } # reads ANTHROPIC_API_KEY

variants:
  - { id: ceiling, agent: reference } # runs solution/solve.sh
  - { id: floor, agent: noop } # does nothing
  # - { id: plain, agent: loop, model: main }
  # - { id: claude, agent: claude-code, model: main }
