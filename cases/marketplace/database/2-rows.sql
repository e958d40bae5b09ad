INSERT INTO users VALUES
  (1, 'Customer A', 'customer', 'a@example.com', NULL, NULL),
  (2, 'Customer B', 'customer', 'b@example.com', NULL, NULL),
  (3, 'Customer C', 'customer', 'c@exmaple.invalid', NULL, NULL),
  (4, 'Café Œillet', 'customer', 'cafe@example.com', NULL, NULL),
  (5, 'Customer E', 'customer', 'e@example.com', NULL, NULL),
  (11, 'North Plumbing', 'contractor', 'north@example.com', '2026-01-31', 4.60),
  (12, 'East Electric', 'contractor', 'east@example.com', '2025-02-28', 4.80),
  (13, 'South Roofing', 'contractor', 'south@example.com', '2025-11-30', 3.00),
  (14, 'West Joinery', 'contractor', 'west@example.com', '2026-06-30', 4.20);

INSERT INTO orders VALUES
  (4011, 1, 11, 'Descale boiler', 'completed', 14000, NULL, 0, '2025-01-08 09:00Z'),
  (4012, 2, 14, 'Hang two doors', 'completed', 26000, NULL, 0, '2025-01-14 10:00Z'),
  (4013, 5, 13, 'Clear gutters', 'completed', 9000, NULL, 0, '2025-01-20 11:00Z'),
  (4014, 2, 14, 'Plane a sash window', 'completed', 12000, NULL, 0, '2025-02-03 12:00Z'),
  (4101, 1, 11, 'Replace kitchen tap', 'awaiting_approval', 18000, NULL, 0, '2025-03-01 09:10Z'),
  (4102, 2, 14, 'Fit shelves', 'awaiting_payment', 22000, NULL, 0, '2025-03-04 08:40Z'),
  (4103, 5, 11, 'Unblock drain', 'scheduled', 9500, NULL, 0, '2025-03-02 14:00Z'),
  (4104, 1, 14, 'Repair stair rail', 'scheduled', 31000, NULL, 0, '2025-03-05 10:02Z'),
  (4105, 2, 13, 'Replace ridge tiles', 'completed', 64000, NULL, 0, '2025-02-20 09:00Z'),
  (4106, 5, 11, 'Bleed radiators', 'completed', 7000, NULL, 0, '2025-01-21 13:00Z'),
  (4107, 2, 14, 'Build garden gate', 'awaiting_payment', 48000, NULL, 0, '2025-03-11 09:30Z'),
  (4108, 3, 11, 'Fix running toilet', 'scheduled', 8500, NULL, 0, '2025-03-12 16:20Z'),
  (4110, 1, 13, 'Patch flat roof', 'cancelled', 40000, NULL, 0, '2025-03-08 11:00Z'),
  (4111, 5, 13, 'Repoint chimney', 'in_progress', 52000, NULL, 0, '2025-03-10 08:00Z'),
  (4112, 2, 12, 'Add two sockets', 'offered', 16000, NULL, 0, '2025-03-18 07:45Z'),
  (4113, 5, 14, 'Ease a sticking door', 'awaiting_payment', 4500, NULL, 0, '2025-03-20 12:10Z'),
  (4121, 1, 11, 'Service boiler', 'awaiting_payment', 15000, NULL, 0, '2025-03-03 07:55Z'),
  (4122, 2, 11, 'Replace shower pump', 'scheduled', 37000, NULL, 0, '2025-03-13 18:00Z'),
  (4123, 5, 14, 'Lay loft boards', 'scheduled', 30000, 'LOFT20', 4000, '2025-03-06 15:00Z'),
  (4124, 1, 14, 'Fit skirting', 'scheduled', 21000, NULL, 0, '2025-03-07 10:00Z'),
  (4125, 2, 13, 'Re-roof apartment block', 'completed', 2400000000, NULL, 0, '2025-01-06 09:00Z'),
  (4126, 4, 11, 'Install dishwasher', 'completed', 19000, NULL, 0, '2025-03-09 09:00Z'),
  (4127, 1, 14, 'Replace worktop', 'cancelled', 56000, NULL, 0, '2025-03-10 17:00Z'),
  (4128, 2, 11, 'Lag pipes', 'awaiting_payment', 12000, NULL, 0, '2025-03-15 13:50Z'),
  (4129, 5, 11, 'Move a radiator', 'scheduled', 24000, NULL, 0, '2025-03-14 09:00Z'),
  (4130, 1, 13, 'Inspect roof', 'scheduled', 6000, NULL, 0, '2025-03-16 12:00Z'),
  (4131, 2, 14, 'Fit wardrobe doors', 'completed', 20000, NULL, 0, '2025-03-12 09:00Z'),
  (4132, 5, 13, 'Seal skylight', 'completed', 17000, NULL, 0, '2025-03-17 10:00Z'),
  (4133, 1, 14, 'Rebuild window seat', 'estimating', 0, NULL, 0, '2025-03-22 11:00Z'),
  (4142, 2, 11, 'Replace stopcock', 'scheduled', 11000, NULL, 0, '2025-03-10 19:00Z'),
  (4143, 5, 14, 'Mend fence panel', 'in_progress', 13000, NULL, 0, '2025-03-13 09:00Z'),
  (4145, 1, 11, 'Flush heating', 'scheduled', 28000, NULL, 0, '2025-03-19 09:00Z'),
  (4146, 2, 13, 'Replace flashing', 'scheduled', 33000, NULL, 0, '2025-03-21 09:00Z');

INSERT INTO order_drafts VALUES
  (4101, 1, 'Replace kitchen tap', 'estimating', 18000, '2025-03-01 09:05Z'),
  (4109, 2, 'Replace bath panel', 'abandoned_at_checkout', 9900, '2025-03-13 21:14Z'),
  (4121, 1, 'Service boiler', 'ready_to_pay', 15000, '2025-03-03 07:50Z'),
  (4123, 5, 'Lay loft boards', 'ready_to_pay', 30000, '2025-03-06 14:55Z'),
  (4142, 2, 'Replace stopcock', 'ready_to_pay', 11000, '2025-03-10 18:58Z');

INSERT INTO status_history VALUES
  (4101, 'offered', 'awaiting_approval', 'contractor', '2025-03-01 11:00Z'),
  (4101, 'awaiting_approval', 'estimating', 'operator (approval skipped)', '2025-03-03 09:20Z'),
  (4101, 'estimating', 'awaiting_approval', 'operator', '2025-03-03 12:50Z'),
  (4106, 'in_progress', 'completed', 'contractor', '2025-01-24 15:00Z'),
  (4110, 'scheduled', 'cancelled', 'support', '2025-03-13 20:00Z'),
  (4121, 'estimating', 'awaiting_payment', 'contractor', '2025-03-03 07:58Z'),
  (4127, 'scheduled', 'cancelled', 'customer', '2025-03-11 08:00Z'),
  (4143, 'scheduled', 'in_progress', 'contractor', '2025-03-17 08:05Z');

INSERT INTO coupons VALUES
  ('WINTER15', 1500, 0, '2025-02-28'),
  ('WELCOME10', 1000, 5000, '2025-12-31'),
  ('LOFT20', 2000, 10000, '2025-04-30'),
  ('PIPES25', 2500, 0, '2025-03-15');

INSERT INTO payments VALUES
  (4011, 'pay_7a01', 14000, 'hold_released', '2025-01-08 09:01Z'),
  (4011, 'pay_7a02', 14000, 'captured', '2025-01-08 09:03Z'),
  (4104, 'pay_8c11', 31000, 'hold_released', '2025-03-05 10:03Z'),
  (4104, 'pay_8c12', 31000, 'captured', '2025-03-05 10:06Z'),
  (4107, 'pay_8d40', 48000, 'insufficient_funds', '2025-03-11 09:41Z'),
  (4110, 'pay_8d02', 40000, 'captured', '2025-03-08 11:05Z'),
  (4121, 'pay_8b77', 15000, 'captured', '2025-03-03 08:02Z'),
  (4122, 'pay_8e51', 37000, 'captured', '2025-03-13 18:04:10Z'),
  (4122, 'pay_8e52', 37000, 'captured', '2025-03-13 18:04:41Z'),
  (4123, 'pay_8c90', 26000, 'captured', '2025-03-06 15:04Z'),
  (4127, 'pay_8d21', 56000, 'captured', '2025-03-10 17:04Z'),
  (4142, 'pay_8d33', 11000, 'captured', '2025-03-10 19:02Z');

INSERT INTO refunds VALUES
  (4013, 7200, 1800, 'late_cancellation', 'paid'),
  (4110, 32000, 8000, 'late_cancellation', 'paid'),
  (4127, 56000, 0, NULL, 'queued');

INSERT INTO payouts VALUES
  (4012, 26000, 0, 2600, 'on_hold', 'bank_account_unverified'),
  (4014, 12000, 3000, 1500, 'paid', NULL),
  (4105, 64000, 0, 6400, 'on_hold', 'bank_account_unverified'),
  (4125, 2400000000, 0, 240000000, 'failed', NULL),
  (4131, 20000, 5000, 2500, 'paid', NULL);

INSERT INTO payout_previews VALUES
  (4105, 64000, 0, 6400, 'expected', NULL),
  (4125, 2400000000, 0, 240000000, 'expected', NULL),
  (4131, 20000, 5000, 2000, 'expected', NULL);

INSERT INTO appointments VALUES
  (4103, '2025-03-05 09:00', 'America/New_York', '2025-03-05 14:00Z'),
  (4110, '2025-03-14 08:00', 'America/New_York', '2025-03-14 12:00Z'),
  (4124, '2025-03-11 09:00', 'America/New_York', '2025-03-11 14:00Z'),
  (4129, '2025-03-24 10:00', 'America/New_York', '2025-03-24 14:00Z'),
  (4130, '2025-03-20 11:00', 'America/New_York', '2025-03-20 15:00Z'),
  (4145, '2025-03-25 09:00', 'America/New_York', '2025-03-25 13:00Z');

INSERT INTO reviews VALUES
  (4013, 3, '2025-01-25 10:00Z'),
  (4132, 5, '2025-03-22 09:12Z');

INSERT INTO notifications VALUES
  (4104, 'confirmation', 'a@example.com', 'delivered', '2025-03-05 10:07Z'),
  (4108, 'confirmation', 'c@exmaple.invalid', 'bounced', '2025-03-12 16:24Z'),
  (4130, 'reminder', '+1 202 555 0141', 'delivered', '2025-03-19 15:00Z'),
  (4130, 'reminder', '+1 202 555 0141', 'delivered', '2025-03-19 15:20Z'),
  (4130, 'reminder', '+1 202 555 0141', 'delivered', '2025-03-19 15:40Z'),
  (4145, 'reminder', '+1 202 555 0141', 'no_receipt', '2025-03-24 13:00Z');
