import pg from 'pg';
import { error, Failure } from '../../core/diagnostic.js';

function notBound(): Failure {
  const message = "the server of this stack's state did not use channel binding, which is required";
  const hint =
    'Channel binding needs TLS and a SCRAM-SHA-256 password. To connect without it, put channel_binding=prefer in the address.';
  return new Failure(error('state-unavailable', message, { hint }));
}

/**
 * A client for `channel_binding=require`. pg only prefers channel binding, so a server in the middle could ask for the
 * password in another way. This client hangs up on such a server before it has sent a password or a query.
 */
export class ChannelBoundClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    const { connection } = this;
    const refuse = (): void => void connection.stream.destroy(notBound());
    let isBound = false;
    connection.on('authenticationCleartextPassword', refuse);
    connection.on('authenticationMD5Password', refuse);
    connection.on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
      if (!mechanisms.includes('SCRAM-SHA-256-PLUS')) refuse();
    });
    // pg checks the server's proof in this message, and emits an error if it is wrong.
    connection.on('authenticationSASLFinal', () => (isBound = true));
    connection.on('error', () => connection.stream.destroy());
    connection.once('readyForQuery', () => {
      if (!isBound) refuse();
    });
  }
}
