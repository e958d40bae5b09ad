name: demo
description: >-
  Ten bugs in Conveyor, a small job runner. No model is called: the three baselines search for the
  issue's words and try a few stock repairs, each through the tools of its access mode.
cases: .
search: { mode: keyword }
budget: { time: 2m }
variants:
  - { id: ceiling, agent: reference }
  - { id: floor, agent: noop }
  - { id: baseline-rag, agent: baseline, access: rag }
  - { id: baseline-hybrid, agent: baseline, access: hybrid }
  - { id: baseline-local, agent: baseline, access: local }
