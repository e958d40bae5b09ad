const FREE_FROM = 50;
const FLAT_RATE = 5;

export function shippingCost(orderTotal) {
  if (orderTotal > FREE_FROM) return 0;
  return FLAT_RATE;
}
