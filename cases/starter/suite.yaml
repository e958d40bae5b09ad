name: starter
cases: ./cases # files, folders or globs
attempts: 1 # use 3 or more with a model: one attempt cannot tell help from luck
budget: { time: 5m, modelCalls: 30 } # for each attempt

# models:
#   main: { provider: anthropic, model: claude-sonnet-4-5 } # reads ANTHROPIC_API_KEY
#   local: { provider: openai-compatible, model: qwen3, baseUrl: "http://127.0.0.1:8080/v1" }

variants:
  - { id: ceiling, agent: reference } # applies the known fix
  - { id: floor, agent: noop } # does nothing
  - { id: baseline, agent: baseline } # searches and tries stock repairs, with no model
  # - { id: plain, agent: loop, model: main }
  # - { id: careful, agent: loop, model: main, instructions: Look for other call sites before you answer. }
  # - { id: mine, agent: { command: [./my-agent.sh] } } # reads the prompt on stdin, in the workspace
