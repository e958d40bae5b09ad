# Run with --model PROVIDER/NAME.
name: demo-model
description: Ten bugs in Conveyor, a small job runner, attempted by one model under each access mode.
cases: .
search: { mode: keyword }
budget: { time: 5m, modelCalls: 30 }
variants:
  - { id: ceiling, agent: reference }
  - { id: floor, agent: noop }
  - { id: rag, agent: loop, access: rag }
  - { id: hybrid, agent: loop, access: hybrid }
  - { id: local, agent: loop, access: local }
