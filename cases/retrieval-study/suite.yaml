# Repeats the CNCF blog's benchmark of retrieval strategies on Kubernetes bug fixes (April 2026),
# with three attempts where it made one. The first run imports the pull requests from GitHub.
name: retrieval-study
description: Nine Kubernetes bugs, one model, five minutes, and three ways of seeing the code.
cases: ./pulls.yaml
attempts: 3
budget: { time: 5m }
# As in the study, BM25 and embeddings together. With mode: keyword, no model is downloaded.
search: { mode: hybrid }
models:
  opus: { provider: anthropic, model: claude-opus-4-6 }
judge: opus
variants:
  - { id: rag, model: opus, access: rag }
  - { id: hybrid, model: opus, access: hybrid }
  - { id: local, model: opus, access: local }
