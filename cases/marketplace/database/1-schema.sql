-- Oakhatch, an invented marketplace for home repairs. Money is in cents, and times are in UTC.
CREATE TABLE users (
  id integer PRIMARY KEY,
  name text NOT NULL,
  role text NOT NULL,
  email text NOT NULL,
  licence_expires_on date,
  rating numeric(3, 2)
);

CREATE TABLE orders (
  id integer PRIMARY KEY,
  customer_id integer NOT NULL REFERENCES users,
  contractor_id integer REFERENCES users,
  job text NOT NULL,
  status text NOT NULL,
  subtotal_cents bigint NOT NULL,
  coupon_code text,
  discount_cents bigint NOT NULL DEFAULT 0,
  created_at timestamptz NOT NULL
);

-- Looks like orders, but a row stays as it was when its customer last saw the basket.
CREATE TABLE order_drafts (
  id integer PRIMARY KEY,
  customer_id integer NOT NULL REFERENCES users,
  job text NOT NULL,
  status text NOT NULL,
  subtotal_cents bigint NOT NULL,
  created_at timestamptz NOT NULL
);

CREATE TABLE status_history (
  order_id integer NOT NULL REFERENCES orders,
  from_status text NOT NULL,
  to_status text NOT NULL,
  changed_by text NOT NULL,
  changed_at timestamptz NOT NULL
);

CREATE TABLE coupons (
  code text PRIMARY KEY,
  amount_cents bigint NOT NULL,
  minimum_cents bigint NOT NULL,
  last_day date NOT NULL
);

CREATE TABLE payments (
  order_id integer NOT NULL REFERENCES orders,
  reference text PRIMARY KEY,
  amount_cents bigint NOT NULL,
  state text NOT NULL,
  created_at timestamptz NOT NULL
);

CREATE TABLE refunds (
  order_id integer NOT NULL REFERENCES orders,
  amount_cents bigint NOT NULL,
  withheld_cents bigint NOT NULL,
  withheld_for text,
  state text NOT NULL
);

CREATE TABLE payouts (
  order_id integer NOT NULL REFERENCES orders,
  labour_cents bigint NOT NULL,
  tip_cents bigint NOT NULL,
  fee_cents bigint NOT NULL,
  state text NOT NULL,
  hold_reason text
);

-- Looks like payouts, but holds what the contractor's app forecast. No money follows it.
CREATE TABLE payout_previews (LIKE payouts);

CREATE TABLE appointments (
  order_id integer NOT NULL REFERENCES orders,
  requested_local text NOT NULL,
  time_zone text NOT NULL,
  starts_at timestamptz NOT NULL
);

CREATE TABLE reviews (
  order_id integer PRIMARY KEY REFERENCES orders,
  stars integer NOT NULL,
  created_at timestamptz NOT NULL
);

CREATE TABLE notifications (
  order_id integer NOT NULL REFERENCES orders,
  kind text NOT NULL,
  sent_to text NOT NULL,
  state text NOT NULL,
  sent_at timestamptz NOT NULL
);
