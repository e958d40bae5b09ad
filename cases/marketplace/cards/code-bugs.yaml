id: card-001
report: >
  Customer says order 4121 is stuck, can't move it forward. She paid this morning and it still asks
  her for payment.
reported_at: 2025-03-03T09:15:00Z
expected_verdict: code_bug
expected_evidence:
  - text: the payment webhook crashed for this order
    source: logs
    contains: ["4121", TypeError]
    query: order=4121
  - text: the payment was captured
    source: database
    table: payments
    contains: captured
    query: SELECT * FROM payments WHERE order_id = 4121
    optional: true
resolution: thread/26b9c
labels: { area: payments, trap: none }
---
id: card-007
report: >
  Finance noticed that order 4123 was charged $260. It is a $300 job with a $20 coupon.
reported_at: 2025-03-06T16:10:00Z
expected_verdict: code_bug
expected_evidence:
  - text: the discount is twice the coupon
    source: database
    table: orders
    contains: "4000"
    query: SELECT * FROM orders WHERE id = 4123
  - text: repricing adds the coupon again
    source: code
    contains: discountCents +=
    optional: true
resolution: thread/235c5
notes: >
  order_drafts has the same id and shows no discount.
labels: { area: coupons, trap: look-alike table }
---
id: card-010
report: >
  The big apartment block job, order 4125, shows its payout as failed. The contractor is calling
  every hour.
reported_at: 2025-03-10T09:00:00Z
expected_verdict: code_bug
expected_evidence:
  - text: the transfer was sent with a negative amount
    source: logs
    contains: ["4125", negative]
    query: order=4125
  - text: the amount is cut to 32 bits
    source: code
    contains: "| 0"
    optional: true
resolution: thread/e9347
labels: { area: payouts, trap: none }
---
id: card-013
report: >
  Customer booked 9am for order 4124 and the contractor turned up at 10. Both say that their app
  shows the right appointment.
reported_at: 2025-03-11T14:20:00Z
expected_verdict: code_bug
expected_evidence:
  - text: "9:00 in New York was stored as 14:00 UTC, after the clocks changed"
    source: database
    table: appointments
    contains: "14:00"
    query: SELECT * FROM appointments WHERE order_id = 4124
  - text: the offset is taken at booking time
    source: code
    contains: offsetAt(now)
    optional: true
resolution: thread/b8a79
labels: { area: appointments, trap: none }
---
id: card-014
report: >
  The cafe gets a blank error page when they download the invoice for order 4126. Other customers
  are fine.
reported_at: 2025-03-12T11:45:00Z
expected_verdict: code_bug
expected_evidence:
  - text: making the invoice link threw
    source: logs
    contains: ["4126", InvalidCharacterError]
    query: order=4126
resolution: thread/7461c
labels: { area: invoices, trap: none }
---
id: card-016
report: >
  Customer sees two charges on her card for order 4122, $370 each. She wants one payment back.
reported_at: 2025-03-14T08:20:00Z
expected_verdict: code_bug
expected_evidence:
  - text: a second payment was captured half a minute after the first
    source: database
    table: payments
    contains: [pay_8e52, captured]
    query: SELECT * FROM payments WHERE order_id = 4122
  - text: a retry gets a new idempotency key
    source: code
    contains: Date.now()
    optional: true
resolution: thread/ebad1
notes: >
  Earlier threads with the same words were released holds.
labels: { area: payments, trap: misleading thread }
---
id: card-019
report: >
  Coupon PIPES25 won't go on order 4128. The customer says the email gives today as the last day.
reported_at: 2025-03-15T14:30:00Z
expected_verdict: code_bug
expected_evidence:
  - text: it was refused as expired on its last day
    source: logs
    contains: [PIPES25, last_day=2025-03-15]
    query: order=4128
  - text: the last day is compared as its midnight
    source: code
    contains: new Date(coupon.lastDay)
    optional: true
resolution: thread/cd20d
notes: >
  It reads like a correct refusal until the dates are compared.
labels: { area: coupons, trap: wrong refusal }
---
id: card-020
report: >
  Order 4127 was cancelled five days ago and the refund still says queued.
reported_at: 2025-03-16T09:40:00Z
expected_verdict: code_bug
expected_evidence:
  - text: the refund job was dropped
    source: logs
    contains: ["4127", no handler]
    query: order=4127
  - text: a ticket already describes it
    source: issues
    contains: Refund jobs have no handler
    optional: true
resolution: thread/20e61
labels: { area: refunds, trap: none }
---
id: card-024
report: >
  Customer wants to move the appointment for order 4129 by half an hour and is told that the slot is
  taken. The plumber is free all day.
reported_at: 2025-03-19T09:50:00Z
expected_verdict: code_bug
expected_evidence:
  - text: the appointment clashes with itself
    source: logs
    contains: clashes_with_order=4129
    query: order=4129
resolution: thread/b6677
labels: { area: appointments, trap: wrong refusal }
---
id: card-025
report: >
  Customer got the same reminder text three times for order 4130 and is asking how to turn
  notifications off.
reported_at: 2025-03-19T17:00:00Z
expected_verdict: code_bug
expected_evidence:
  - text: the reminder was sent again twenty minutes later
    source: database
    table: notifications
    contains: "15:20"
    query: SELECT * FROM notifications WHERE order_id = 4130
  - text: nothing records that a reminder was sent
    source: code
    contains: dueForReminder
    optional: true
resolution: thread/67a03
labels: { area: notifications, trap: none }
---
id: card-027
report: >
  West Joinery say that the payout for order 4131 is $5 less than their app promised.
reported_at: 2025-03-21T10:15:00Z
expected_verdict: code_bug
expected_evidence:
  - text: the fee was taken on the tip as well
    source: database
    table: payouts
    contains: "2500"
    query: SELECT * FROM payouts WHERE order_id = 4131
  - text: the fee includes the tip
    source: code
    contains: payoutFee
    optional: true
resolution: thread/4bf5c
notes: >
  payout_previews has the right fee, so it shows nothing wrong.
labels: { area: payouts, trap: look-alike table }
---
id: card-028
report: >
  South Roofing got five stars on order 4132 this morning and their rating is still 3.0.
reported_at: 2025-03-22T15:00:00Z
expected_verdict: code_bug
expected_evidence:
  - text: the rating update was abandoned
    source: logs
    contains: ["4132", deadlock]
    query: order=4132
resolution: thread/796b1
labels: { area: reviews, trap: none }
---
id: card-029
report: >
  Contractor on order 4133 has finished the estimate but Submit gives him an error.
reported_at: 2025-03-23T10:20:00Z
expected_verdict: code_bug
expected_evidence:
  - text: the amount could not be parsed
    source: logs
    contains: ["4133", RangeError]
    query: order=4133
resolution: thread/c1809
notes: >
  An earlier thread about Submit was a correct refusal.
labels: { area: estimates, trap: misleading thread }
