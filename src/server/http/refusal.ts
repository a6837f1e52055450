/** A request that the server turns down. Like a diagnostic, it has a cause without a full stop, and a remedy. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;
  readonly hint: string | undefined;

  constructor(status: number, code: string, message: string, hint?: string) {
    super(message);
    this.status = status;
    this.code = code;
    this.hint = hint;
  }
}

export const invalid = (message: string, hint?: string): Refusal => new Refusal(400, 'invalid', message, hint);
export const conflict = (message: string, hint?: string): Refusal => new Refusal(409, 'conflict', message, hint);

/** Gives the value, or refuses with "there is no WHAT". */
export function found<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Refusal(404, 'not-found', `there is no ${what}`);
  return value;
}

/** Refuses an edit that was made from an earlier version. Without `seen`, the edit wins. */
export function requireVersion(what: string, seen: number | undefined, current: number): void {
  if (seen === undefined || seen === current) return;
  const hint = 'Look at their change, then make yours again.';
  throw new Refusal(409, 'edited-meanwhile', `someone else has changed ${what} since you read version ${seen}`, hint);
}
