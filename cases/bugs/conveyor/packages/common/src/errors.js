/** An error that the API passes on to the client, with its status. */
export class RequestError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function invalid(message) {
  return new RequestError(400, message);
}

export function notFound(what) {
  return new RequestError(404, `${what} not found`);
}

export function conflict(message) {
  return new RequestError(409, message);
}
