// The model's own view of moto. It goes through boto3, so it shares nothing with Drystone or the provider.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { condaEnvironment } from '../../support/conda.js';
import { SUPPORT, type Pair } from './catalogue.js';

/** An object that moto holds. */
export interface Found {
  type: string;
  /** What an import takes. With the type, it tells the object from all others. */
  id: string;
  /** What its children give as `parent`. */
  key: string;
  name: string | null;
  parent?: string | null;
  edit?: unknown;
  replace?: unknown;
  /** Whether it holds what `fill` puts in. */
  data?: boolean;
}

type Ability = 'edit' | 'plant' | 'fill';

export const isSame = (one: Found, other: Found) => one.type === other.type && one.id === other.id;

export async function startOracle(motoUrl: string, home: string) {
  const python = join(await condaEnvironment(), 'bin', 'python');
  const child = spawn(python, ['-B', fileURLToPath(new URL('oracle.py', import.meta.url))], {
    env: {
      HOME: home,
      MOTO_URL: motoUrl,
      AWS_ACCESS_KEY_ID: 'testing',
      AWS_SECRET_ACCESS_KEY: 'testing',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function ask<T = void>(...question: unknown[]): Promise<T> {
    child.stdin.write(`${JSON.stringify(question)}\n`);
    const line = await replies.next();
    const { value, error } = line.done ? { value: undefined, error: 'It has ended.' } : JSON.parse(line.value);
    if (error) throw new Error(`The oracle could not answer ${JSON.stringify(question)}:\n${error}`);
    return value;
  }

  const abilities = await ask<Record<string, Ability[]>>('abilities');
  return {
    can: (ability: Ability, type: string) => abilities[type]!.includes(ability),
    createSupport: () => ask('support', SUPPORT),
    list: (pairs: readonly Pair[]) =>
      ask<Found[]>(
        'list',
        pairs.map(({ parent, child }) => [parent.type, child.type]),
      ),
    delete: (found: Found) => ask('act', 'delete', found.type, found),
    edit: (found: Found, value: unknown) => ask('act', 'edit', found.type, found, value),
    fill: (found: Found) => ask('act', 'fill', found.type, found),
    plant: (type: string, name: string, edit: unknown, parent?: Found) =>
      ask('act', 'plant', type, name, edit, parent?.key),
    stop: () => void child.stdin.end(),
  };
}

export type Oracle = Awaited<ReturnType<typeof startOracle>>;
