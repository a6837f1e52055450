/** Calls the API as the console does: with cookies, and with the origin that a browser adds. It follows no redirect. */
export function cookieClient(origin: string) {
  const cookies = new Map<string, string>();
  async function visit(method: string, address: string, body?: unknown) {
    const isForm = body instanceof URLSearchParams;
    const headers = {
      origin,
      cookie: [...cookies].map((pair) => pair.join('=')).join('; '),
      ...(body !== undefined && !isForm && { 'content-type': 'application/json' }),
    };
    const request = { method, headers, body: isForm ? body : JSON.stringify(body), redirect: 'manual' } as const;
    const response = await fetch(new URL(address, origin), request);
    for (const line of response.headers.getSetCookie()) {
      const [, name = '', value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }
  async function call(method: string, path: string, body?: unknown) {
    const answer = await visit(method, path, body);
    if (answer.status >= 400) throw new Error(`${method} ${path} gave ${answer.status}: ${answer.text}`);
    return answer.body;
  }
  return Object.assign(call, { try: visit, cookies });
}
