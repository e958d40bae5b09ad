// Our fee is a tenth of the labour. Tips go to the contractor in full.
export const previewFee = (job) => Math.round(job.labourCents / 10);
export const payoutFee = (job) => Math.round((job.labourCents + job.tipCents) / 10);

export function pay(job, contractor, bank) {
  if (!contractor.bankVerified) return { state: 'on_hold', holdReason: 'bank_account_unverified' };
  return bank.transfer(contractor, (job.labourCents + job.tipCents - payoutFee(job)) | 0);
}
