name: questions
cases: ./questions.csv # or JSONL, or Parquet
template: # each row becomes one task
  id: "{{id}}"
  prompt: "{{question}} End with a line such as Answer: 12"
  expect: { number: "{{answer}}" }
  labels: { topic: "{{topic}}" }
attempts: 1 # use 3 or more with a model: one attempt cannot tell help from luck

# models:
#   main: { provider: anthropic, model: claude-sonnet-4-5 } # reads ANTHROPIC_API_KEY

variants:
  - { id: ceiling, agent: reference } # gives the expected answer
  - { id: floor, agent: noop } # says nothing
  # - { id: plain, model: main }
  # - { id: careful, model: main, instructions: Work step by step. }
