/** The lifecycle of everything that has a name on the server. One request makes an object together with its mark. */
import { SERVER_NAME } from '../../../src/cloud/team/address.js';
import {
  ProviderError,
  type Declarations,
  type Described,
  type InferFields,
  type ResourceDefinition,
  type Returnable,
} from '../../../src/plugin/index.js';
import type { Client, Settings } from './client.js';

type NoOutputs = Record<never, never>;
type Definition<I extends Declarations> = ResourceDefinition<I, NoOutputs, Settings, Client>;

/** An object as the server shows it. */
export interface Shown {
  readonly mark?: string;
  readonly version?: number;
}

interface Save<Inputs> {
  readonly client: Client;
  readonly path: string;
  readonly inputs: Inputs;
  /** Given only for a new object. */
  readonly mark?: string;
  /** The version that was just read, or 0. The server refuses the request if someone else came first. */
  readonly version: number;
}

interface Named<I extends Declarations, S extends Shown> extends Pick<
  Definition<I>,
  'description' | 'example' | 'inputs' | 'check' | 'derive' | 'parent' | 'holdsData'
> {
  /** For messages and claims. */
  readonly noun: string;
  /** The forms of its id, such as `PROJECT/STACK`. */
  readonly idForms: readonly string[];
  id(inputs: InferFields<I>): string;
  path(id: string): string;
  /** What the server never gives back comes from `recorded`, which an import lacks. */
  inputsOf(shown: S, id: string, recorded: InferFields<I> | undefined): InferFields<I>;
  save(request: Save<InferFields<I>>): Promise<unknown>;
  /** For an object whose route answers even when nothing is set, and has no DELETE. */
  isEmpty?(shown: S): boolean;
}

export function defineNamed<const I extends Declarations, S extends Shown>(type: Named<I, S>): Definition<I> {
  const { noun, idForms, description, example, inputs: declarations, check, derive, parent, holdsData } = type;

  async function look(client: Client, id: string): Promise<{ shown: S | undefined; version: number }> {
    const shown = await client.get<S>(type.path(id));
    return { shown: shown && type.isEmpty?.(shown) ? undefined : shown, version: shown?.version ?? 0 };
  }

  async function describe(
    client: Client,
    id: string,
    recorded?: InferFields<I>,
  ): Promise<Described<InferFields<I>, NoOutputs> | undefined> {
    const { shown } = await look(client, id);
    if (!shown) return undefined;
    const inputs = type.inputsOf(shown, id, recorded) as Returnable<InferFields<I>>;
    return { id, inputs, outputs: {}, ownership: { mark: shown.mark } };
  }

  return {
    description,
    example,
    inputs: declarations,
    check,
    derive,
    parent,
    holdsData,
    predict: { id: ({ inputs }) => type.id(inputs) },
    claim: ({ inputs }) => `${noun} ${type.id(inputs)}`,

    async create({ client, inputs, mark }) {
      const id = type.id(inputs);
      const { shown, version } = await look(client, id);
      if (shown && shown.mark !== mark) {
        const hint = `It has not been touched. To manage it here, add this beside type:\n  options: { import: ${id} }`;
        throw new ProviderError(`the server already has the ${noun} ${id}`, { code: 'already-exists', hint });
      }
      await type.save({ client, path: type.path(id), inputs, version, ...(!shown && { mark }) });
      return { id, ownership: { mark } };
    },
    read: ({ client, id, inputs }) => describe(client, id, inputs),
    async update({ client, id, inputs }) {
      const { shown, version } = await look(client, id);
      if (!shown) {
        const hint = 'Run the command again to make it anew.';
        throw new ProviderError(`the ${noun} ${id} has just been deleted`, { code: 'not-found', hint });
      }
      await type.save({ client, path: type.path(id), inputs, version });
      return { ownership: { mark: shown.mark } };
    },
    async delete({ client, id }) {
      if (!type.isEmpty) return client.delete(type.path(id));
      const { shown, version } = await look(client, id);
      if (shown) await client.change('PUT', type.path(id), { version });
    },
    async find({ client, inputs, mark }) {
      const found = await describe(client, type.id(inputs), inputs);
      return found?.ownership?.mark === mark ? found : undefined;
    },
    import({ client, id }) {
      const parts = id.split('/');
      const fits = idForms.some((form) => form.split('/').length === parts.length);
      if (fits && parts.every((part) => SERVER_NAME.test(part))) return describe(client, id);
      const hint = `Write it as ${idForms.join(' or ')}.`;
      throw new ProviderError(`${JSON.stringify(id)} is not the id of any ${noun}`, { code: 'invalid-value', hint });
    },
    async setMark({ client, id, mark }) {
      await client.change('PUT', `${type.path(id)}/mark`, { mark });
    },
  };
}
