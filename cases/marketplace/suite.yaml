name: demo-triage
description: >-
  32 bug reports from Oakhatch, a synthetic, model-written marketplace. No model is called: a rule-based
  baseline uses the agent's tools.
attempts: 1
cases: cards
sources:
  database:
    type: pglite
    path: ./database
    hints:
      orders: Every order that was placed, as it stands now.
      order_drafts: Baskets as they were before checkout. Only for orders that were never placed.
      payouts: What contractors were really paid, or why not.
      payout_previews: "The app's forecasts. No money follows them."
  logs: { type: files, path: ./logs }
  issues: { type: files, path: ./tickets.yaml }
  code: { type: files, path: ./code }
threads: { path: ./threads.jsonl }
variants:
  - { id: baseline, agent: baseline }
