// Stands between the provider and moto, so that a run can be killed in the middle of a call.
import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Trap {
  /** It springs on this request, counting from 1 those that change something. */
  nth: number;
  /** Whether it springs before or after moto has acted on the request. */
  when: 'before' | 'after';
  /** Whether the request goes no further once the trap has sprung. */
  drops: boolean;
  spring(call: string): void;
}

/** How long a call stays open after a kill, so that it is still running when the killed processes are gone. */
const LINGER_MS = 100;

/** Names the call if it changes something. AWS puts the action in a header, in a form, or in the method and path. */
function changeIn({ headers, method, url }: IncomingMessage, body: Buffer): string | undefined {
  const isForm = headers['content-type']?.startsWith('application/x-www-form-urlencoded');
  const action = isForm
    ? new URLSearchParams(body.toString()).get('Action')
    : headers['x-amz-target']?.toString().split('.').at(-1);
  if (action) return /^(Get|List|Describe)/.test(action) ? undefined : action;
  return method === 'GET' || method === 'HEAD' ? undefined : `${method} ${url}`;
}

export async function startProxy(motoUrl: string) {
  const { port } = new URL(motoUrl);
  const forwarding = new Set<Promise<unknown>>();
  let armed: Trap | undefined;
  let changes = 0;

  async function forward({ method, url, headers }: IncomingMessage, body: Buffer) {
    const onward = request({ host: '127.0.0.1', port, method, path: url, headers, agent: false }).end(body);
    const [reply] = (await once(onward, 'response')) as [IncomingMessage];
    return { status: reply.statusCode!, headers: reply.headers, body: await buffer(reply) };
  }

  async function serve(incoming: IncomingMessage, outgoing: ServerResponse) {
    const body = await buffer(incoming);
    const call = changeIn(incoming, body);
    const trap = call && ++changes === armed?.nth ? armed : undefined;
    const goesOn = async (moment: Trap['when']) => {
      if (trap?.when !== moment) return true;
      trap.spring(call!);
      await sleep(LINGER_MS);
      return !trap.drops;
    };

    if (!(await goesOn('before'))) return void outgoing.destroy();
    const reply = await forward(incoming, body);
    if (!(await goesOn('after'))) return void outgoing.destroy();
    outgoing.writeHead(reply.status, reply.headers).end(reply.body);
  }

  const server = createServer({ noDelay: true }, (incoming, outgoing) => {
    // A caller that was killed leaves a broken request, which is of no interest.
    const served = serve(incoming, outgoing).catch(() => outgoing.destroy());
    forwarding.add(served);
    void served.then(() => forwarding.delete(served));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    arm(trap: Trap | undefined) {
      armed = trap;
      changes = 0;
    },
    /** Resolves when moto has answered every request that has been sent so far. */
    drained: () => Promise.all(forwarding),
    close() {
      server.close().closeAllConnections();
    },
  };
}
