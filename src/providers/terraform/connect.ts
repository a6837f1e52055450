import type { Problem } from '../../core/diagnostic.js';
import { reveal, type Mapping } from '../../core/value.js';
import type { Answer, Connection, Place, ProviderContext } from '../../plugin/provider-contract.js';
import { adoptInstance, type Adopted, type StateInstance } from './adopt-instance.js';
import { applyObject } from './apply-object.js';
import { withInputs, type Checked } from './check-inputs.js';
import { isStateOnly } from './known-types.js';
import { lookUp } from './look-up.js';
import { planObject } from './plan-object.js';
import type { PluginProcess } from './protocol/plugin-process.js';
import { checkResponse } from './read-diagnostics.js';
import { importObject, readObject } from './read-object.js';
import { declareSettings } from './schema/declare.js';
import { answer, CLIENT, redactProblems, Refusal, Session } from './session.js';
import { resourceType, secretsOf } from './stored-object.js';
import { encodeValue } from './values/codec.js';

/** Providers switch features on by the version of Terraform. This is the first with write-only attributes. */
const TERRAFORM_VERSION = '1.11.0';

export interface TerraformConnection extends Connection {
  /** As the provider's `adopt`, but it plans too, and so leaves out the properties that have their default. */
  adopt(instance: StateInstance, fallbackId: string): Promise<Answer<Adopted>>;
}

async function configure(plugin: PluginProcess, checked: Checked, signal: AbortSignal): Promise<Problem[]> {
  const config = encodeValue(checked.shape, checked.typed);
  const early = checkResponse(await plugin.call('validateProvider', { config }, signal), checked, 'invalid-value');
  const request = { terraformVersion: TERRAFORM_VERSION, config, client: CLIENT };
  return [...early, ...checkResponse(await plugin.call('configure', request, signal), checked)];
}

/** Half a place would hide a change of account, so there is none where the account may not be asked for. */
async function placeOf(session: Session, signal: AbortSignal): Promise<Place | undefined> {
  const isAws = /(^|\/)(hashicorp|opentofu)\/aws$/i.test(session.launch.source);
  if (!isAws || reveal(session.config['skip_requesting_account_id'] ?? false)) return undefined;
  const ask = async (type: string, field: string, oldField = field): Promise<string> => {
    const found = await lookUp(session, type, {}, signal);
    if (!found.ok) throw new Refusal(found.problems);
    return reveal(found.value[field] ?? found.value[oldField] ?? '') as string;
  };
  return { account: await ask('aws_caller_identity', 'account_id'), region: await ask('aws_region', 'region', 'name') };
}

function connectionOf(
  session: Session,
  name: string,
  place: Place | undefined,
  warnings: Problem[],
): TerraformConnection {
  const { config } = session;
  return {
    place,
    async plan(request) {
      const planned = await planObject(session, request, name);
      if (!planned.ok || warnings.length === 0) return planned;
      // A connection has no other way to show the warnings about its settings.
      const told = redactProblems(warnings.splice(0), [config]).map((each) => ({ ...each, path: undefined }));
      return { ok: true, value: { ...planned.value, warnings: [...told, ...planned.value.warnings] } };
    },
    apply: (request) => applyObject(session, request),
    read: ({ type, prior, signal }) =>
      answer([config, secretsOf(prior)], () => readObject(resourceType(session, type), prior, signal)),
    find: () =>
      Promise.resolve({ ok: true, value: { status: isStateOnly(session.launch.source) ? 'absent' : 'cannot-tell' } }),
    import: ({ type, id, inputs, signal }) =>
      answer([config, inputs ?? null], () => importObject(resourceType(session, type), id, inputs, signal)),
    lookup: ({ type, inputs, signal }) => lookUp(session, type, inputs, signal),
    adopt: (instance, fallbackId) => adoptInstance(session, instance, fallbackId),
    close: () => session.close(),
  };
}

/** Starts a process of its own, since a provider holds one configuration. `offline` is the session that has none. */
export function connect(
  offline: Session,
  written: Mapping,
  context: ProviderContext,
): Promise<Answer<TerraformConnection>> {
  const { launch, schema, version } = offline;
  const { signal, env } = context;
  const settings = { name: `the provider ${context.name}`, shape: schema.settings.shape };
  return withInputs(
    { ...settings, written, declarations: declareSettings(schema.settings), secrets: [] },
    async (checked) => {
      let warnings: Problem[] = [];
      const session = new Session({ ...launch, env }, schema, version, {
        config: checked.inputs,
        signal,
        configure: async (plugin) => void (warnings = await configure(plugin, checked, signal)),
      });
      try {
        await session.running();
        return connectionOf(session, context.name, await placeOf(session, signal), warnings);
      } catch (thrown) {
        await session.close();
        throw thrown;
      }
    },
  );
}
