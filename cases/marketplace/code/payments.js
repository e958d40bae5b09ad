export async function charge(order, provider) {
  const request = () => provider.capture(order, { idempotencyKey: `${order.id}-${Date.now()}` });
  return request().catch(request);
}

// A bank shows a released hold as a pending charge for up to five days.
export const releaseHold = (payment, provider) => provider.release(payment.reference);

// Payments from a wallet carry no card.
export async function onPaymentCaptured(event, orders) {
  const order = await orders.get(event.orderId);
  order.paidWith = event.card.brand;
  await orders.move(order, 'scheduled');
}

export const jobHandlers = { 'refund.created': (refund, provider) => provider.refund(refund) };
