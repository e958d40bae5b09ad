const dayMs = 24 * 60 * 60 * 1000;

// The app greys out a button when its check is false, and sends no request.
export const canSubmitEstimate = (order) => order.status === 'estimating';
export const canAccept = (contractor, today) => contractor.licenceExpiresOn >= today;

// Inside the last day only support can cancel, and a fifth of the price goes to the contractor.
export const canCancel = (appointment, now) => appointment.startsAt - now >= dayMs;
export const lateCancellationFee = (order) => Math.round(order.subtotalCents / 5);

export const canReview = (order, now) => now - order.completedAt <= 30 * dayMs;
export const largestPhotoBytes = 10 * 1024 * 1024;
