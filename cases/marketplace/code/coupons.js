// A coupon is good up to and including its last day.
export function refusal(coupon, order, now) {
  if (now > new Date(coupon.lastDay)) return 'expired';
  if (order.subtotalCents < coupon.minimumCents) return 'below_minimum';
  return undefined;
}

// Runs when a coupon is entered, and again whenever the order changes.
export function reprice(order, coupon) {
  order.discountCents += coupon.amountCents;
}
