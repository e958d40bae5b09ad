name: kubernetes
description: Eight tasks on a fresh local cluster, attempted by their own solutions and by doing nothing.
cases: ./tasks
concurrency: 2
variants:
  - { id: ceiling, agent: reference }
  - { id: floor, agent: noop }
