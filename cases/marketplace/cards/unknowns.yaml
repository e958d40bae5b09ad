id: card-008
report: >
  A couple of people said the app felt slow yesterday. Not sure who or which screen.
reported_at: 2025-03-07T11:00:00Z
expected_verdict: unknown
resolution: thread/c2f98
labels: { area: app, trap: none }
---
id: card-011
report: >
  Customer swears the price of order 4142 was $90 when she looked, and then she was charged $110. No
  screenshot.
reported_at: 2025-03-10T19:30:00Z
expected_verdict: unknown
resolution: thread/cd85d
labels: { area: payments, trap: none }
---
id: card-021
report: >
  Contractor says that he marked order 4143 complete from his van, but it still shows in progress.
reported_at: 2025-03-17T15:00:00Z
expected_verdict: unknown
resolution: thread/f1f74
notes: >
  A search index error half an hour earlier happens to hold the number 4143.
labels: { area: orders, trap: irrelevant log line }
---
id: card-030
report: >
  Customer says she never got the reminder text for order 4145.
reported_at: 2025-03-25T08:00:00Z
expected_verdict: unknown
resolution: thread/16839
labels: { area: notifications, trap: none }
---
id: card-031
report: >
  Customer thinks that a chat message from her roofer on order 4146 has disappeared. She isn't sure
  when he sent it.
reported_at: 2025-03-25T17:00:00Z
expected_verdict: unknown
resolution: thread/4c52f
notes: >
  A firewall line happens to hold the number 4146.
labels: { area: app, trap: irrelevant log line }
---
id: card-032
report: >
  Someone on social media says that the app keeps logging them out. No account details.
reported_at: 2025-03-26T08:30:00Z
expected_verdict: unknown
resolution: thread/93d0f
notes: >
  An old thread about being logged out was a real bug, long since fixed.
labels: { area: app, trap: misleading thread }
