export function submit(order, typedAmount) {
  order.subtotalCents = toCents(typedAmount);
  order.status = 'awaiting_payment';
}

// The form shows amounts with a thousands separator, and sends them as shown.
function toCents(typedAmount) {
  return BigInt(Math.round(Number(typedAmount) * 100));
}
