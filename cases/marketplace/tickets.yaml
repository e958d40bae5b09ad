- id: 201
  title: Accept button does nothing on Android
  body: Contractors tap Accept on an offered order and nothing happens.
  created_at: 2025-02-10T10:00:00Z
  closed_at: 2025-02-11T16:00:00Z
  comments:
    - { author: mobile, at: 2025-02-11T16:00:00Z, body: An overlay swallowed the tap. Fixed in 5.2.1. }
- id: 204
  title: Explain the late cancellation fee on the refund screen
  body: We keep a fifth of the price when an order is cancelled in its last day. That is policy, but nobody expects it.
  created_at: 2025-02-17T09:00:00Z
- id: 207
  title: Say why a button is greyed out
  body: Submit and Accept are disabled on purpose in some states, and the app gives no reason.
  created_at: 2025-02-24T14:00:00Z
- id: 211
  title: Refund jobs have no handler since the event was renamed
  body: Cancelling in the app now emits refund.requested, and the worker still listens for refund.created.
  created_at: 2025-03-12T09:30:00Z
  closed_at: 2025-03-18T11:00:00Z
  comments:
    - { author: payments, at: 2025-03-18T11:00:00Z, body: Handler renamed and the dropped jobs replayed. }
- id: 213
  title: Search index refresh fails now and then
  body: It succeeds on the next run. Orders are not affected.
  created_at: 2025-03-14T08:00:00Z
- id: 216
  title: Keep a record of prices shown and of chat messages
  body: We store neither, so we cannot check what a customer says they saw.
  created_at: 2025-03-09T12:00:00Z
