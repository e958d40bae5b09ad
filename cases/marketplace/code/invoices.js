// The customer's name goes into the link, so that the file is saved under it.
export function invoiceLink(order, customer) {
  return `/invoices/${order.id}?name=${btoa(customer.name)}`;
}
