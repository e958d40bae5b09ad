id: card-002
report: >
  Contractor on order 4101 has finished the estimate but Submit is greyed out. It was fine before
  lunch.
reported_at: 2025-03-03T13:40:00Z
expected_verdict: user_error
expected_evidence:
  - text: the order is in a state that blocks estimates
    source: database
    table: orders
    contains: awaiting_approval
    query: SELECT * FROM orders WHERE id = 4101
  - text: an approval had been skipped
    source: database
    table: status_history
    contains: approval skipped
    query: SELECT * FROM status_history WHERE order_id = 4101
    optional: true
resolution: thread/e500e
notes: >
  An estimates error in the logs that afternoon is about another order, and order_drafts still says
  estimating.
labels: { area: estimates, trap: correct refusal }
---
id: card-003
report: >
  Coupon WINTER15 won't go on order 4102. The customer has the flyer in her hand.
reported_at: 2025-03-04T09:00:00Z
expected_verdict: user_error
expected_evidence:
  - text: the coupon was refused as expired
    source: logs
    contains: [WINTER15, expired]
    query: order=4102
resolution: thread/29c92
labels: { area: coupons, trap: correct refusal }
---
id: card-004
report: >
  Cancel is broken?? Customer has tried three times to cancel order 4103 for tomorrow morning.
reported_at: 2025-03-04T21:45:00Z
expected_verdict: user_error
expected_evidence:
  - text: cancelling was refused inside the last day
    source: logs
    contains: ["4103", under_24_hours]
    query: order=4103
resolution: thread/787c4
labels: { area: appointments, trap: correct refusal }
---
id: card-005
report: >
  Customer sees two charges of $310 on his card for order 4104 and wants one payment back.
reported_at: 2025-03-05T15:20:00Z
expected_verdict: user_error
expected_evidence:
  - text: one of the two is a released hold
    source: database
    table: payments
    contains: hold_released
    query: SELECT * FROM payments WHERE order_id = 4104
resolution: thread/d7f8b
labels: { area: payments, trap: none }
---
id: card-006
report: >
  South Roofing never got the payout for order 4105. Their app says it is expected.
reported_at: 2025-03-06T08:30:00Z
expected_verdict: user_error
expected_evidence:
  - text: the payout is held for an unverified bank account
    source: database
    table: payouts
    contains: bank_account_unverified
    query: SELECT * FROM payouts WHERE order_id = 4105
resolution: thread/104db
notes: >
  payout_previews says expected, with no hold.
labels: { area: payouts, trap: look-alike table }
---
id: card-009
report: >
  Customer can't leave a review on order 4106. The form just says no.
reported_at: 2025-03-08T10:30:00Z
expected_verdict: user_error
expected_evidence:
  - text: the review window had closed
    source: logs
    contains: ["4106", window_closed]
    query: order=4106
resolution: thread/35e22
labels: { area: reviews, trap: correct refusal }
---
id: card-012
report: >
  Checkout fails on order 4107. The customer says our payment page is down.
reported_at: 2025-03-11T10:00:00Z
expected_verdict: user_error
expected_evidence:
  - text: the bank declined the card
    source: logs
    contains: ["4107", insufficient_funds]
    query: order=4107
resolution: thread/53ec7
notes: >
  A thumbnail error in the same minute happens to hold the number 4107.
labels: { area: payments, trap: irrelevant log line }
---
id: card-015
report: >
  No confirmation email for order 4108. Customer has checked spam. Are our notifications down?
reported_at: 2025-03-13T09:10:00Z
expected_verdict: user_error
expected_evidence:
  - text: the mail went to a mistyped address
    source: database
    table: notifications
    contains: exmaple
    query: SELECT * FROM notifications WHERE order_id = 4108
resolution: thread/d055a
labels: { area: notifications, trap: none }
---
id: card-017
report: >
  Customer says that order 4109 has vanished from her account. She placed it last night.
reported_at: 2025-03-14T10:05:00Z
expected_verdict: user_error
expected_evidence:
  - text: it never got past checkout
    source: database
    table: order_drafts
    contains: abandoned_at_checkout
    query: SELECT * FROM order_drafts WHERE id = 4109
resolution: thread/95411
notes: >
  Here the look-alike table is the right one: orders has no such row.
labels: { area: orders, trap: look-alike table }
---
id: card-018
report: >
  The refund on order 4110 is $80 short. Paid $400, got $320.
reported_at: 2025-03-14T16:00:00Z
expected_verdict: user_error
expected_evidence:
  - text: a late cancellation fee was withheld
    source: database
    table: refunds
    contains: late_cancellation
    query: SELECT * FROM refunds WHERE order_id = 4110
resolution: thread/63fb0
labels: { area: refunds, trap: none }
---
id: card-022
report: >
  Roofer can't upload the finished photo on order 4111. It fails every time.
reported_at: 2025-03-17T16:05:00Z
expected_verdict: user_error
expected_evidence:
  - text: the photo is over the size limit
    source: logs
    contains: ["4111", too_large]
    query: order=4111
resolution: thread/2987b
labels: { area: orders, trap: correct refusal }
---
id: card-023
report: >
  East Electric taps Accept on order 4112 and nothing happens. They are on Android.
reported_at: 2025-03-18T09:00:00Z
expected_verdict: user_error
expected_evidence:
  - text: the contractor's licence has expired
    source: database
    table: users
    contains: "2025-02-28"
    query: SELECT * FROM users WHERE id = 12
  - text: accepting needs a current licence
    source: code
    contains: canAccept
    optional: true
resolution: thread/87e4c
notes: >
  An old thread and a closed ticket describe a real Android bug in the same words.
labels: { area: orders, trap: misleading thread }
---
id: card-026
report: >
  New customer can't use WELCOME10 on order 4113. It is her first order, so it should work.
reported_at: 2025-03-20T12:30:00Z
expected_verdict: user_error
expected_evidence:
  - text: the order is below the minimum
    source: logs
    contains: [WELCOME10, below_minimum]
    query: order=4113
resolution: thread/53879
labels: { area: coupons, trap: correct refusal }
