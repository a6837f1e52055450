/**
 * Runs `work` with a signal that also fires after a while. `AbortSignal.any` will not do: Node 20 may collect a timeout
 * signal that only it refers to, which then never fires.
 */
export async function withTimeout<T>(
  milliseconds: number,
  signal: AbortSignal,
  work: (until: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), milliseconds);
  try {
    return await work(AbortSignal.any([signal, deadline.signal]));
  } finally {
    clearTimeout(timer);
  }
}
