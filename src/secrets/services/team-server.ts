import { stackPath } from '../../cloud/team/address.js';
import { JOB_TRIES, retrying, teamClient } from '../../cloud/team/client.js';
import { error, Failure } from '../../core/diagnostic.js';
import type { Environment } from '../../core/environment.js';
import type { KeyService, KeyUser } from '../key-service.js';
import type { ServiceSource } from '../key-source.js';

/** The server wraps each stack's data keys under the name `PROJECT/STACK`. */
export function teamServer(source: ServiceSource, env: Environment, { stack, login }: KeyUser): KeyService {
  const client = teamClient(source.text, env, login);
  const name = `${source.key}/${stack}`;
  const call = (route: string, body: object): Promise<{ material: string; wrapped: string }> =>
    retrying(() => client.call('POST', `${stackPath(source.key, stack)}/${route}`, body), login && JOB_TRIES);
  return {
    async newDataKey() {
      const { material, wrapped } = await call('keys', {});
      return { material: Buffer.from(material, 'base64'), wrapped: { name, bytes: Buffer.from(wrapped) } };
    },
    async unwrap(wrapped) {
      if (wrapped.name !== name) {
        const message = `a secret was encrypted with the server's key for ${wrapped.name}, but this stack is ${name}`;
        const hint = 'Each stack has a key of its own. Set the value again with drystone config set.';
        throw new Failure(error('wrong-key', message, { hint }));
      }
      const { material } = await call('keys/unwrap', { wrapped: Buffer.from(wrapped.bytes).toString() });
      return Buffer.from(material, 'base64');
    },
  };
}
