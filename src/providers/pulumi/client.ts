import { Failure, type Diagnostic } from '../../core/diagnostic.js';
import { parsePathPattern, type Path } from '../../core/path.js';
import { copyMarks } from '../../core/redaction.js';
import { listWords } from '../../core/spelling.js';
import { containsSecret, entriesOf, fieldOf, mappingOf, reveal, secret, type Mapping } from '../../core/value.js';
import { UNIMPLEMENTED } from '../../grpc/serve.js';
import type { ConstructRequest } from '../../plugin/provider-contract.js';
import { detailOf, type Draft, type Message } from '../../pulumi/provider-protocol.js';
import { fromStruct, toStruct } from '../../pulumi/struct.js';
import { PluginProcess, Refusal, type Launch, type Log } from './plugin-process.js';
import type { PackageTypes } from './schema.js';
import { identify } from './stored-object.js';

type Context = ConstructRequest['context'];

/** A process that has been configured, and what it has said that it can do. */
export interface Configured {
  readonly plugin: PluginProcess;
  readonly supportsPreview: boolean;
  /** Secrets lose their marks for a provider that does not know them. */
  readonly struct: (values: Mapping) => Draft<'Struct'>;
}

export function unlessUnimplemented(thrown: unknown): undefined {
  if (thrown instanceof Refusal && thrown.error.status === UNIMPLEMENTED) return undefined;
  throw thrown;
}

/** The longest start of a provider's property path that has no wildcard. `__meta` stands for no property in particular. */
export function pathIn(text: string): Path {
  if (text === '__meta') return [];
  const steps = parsePathPattern(text) ?? (text ? [text] : []);
  const wildcard = steps.findIndex((step) => typeof step === 'symbol');
  return (wildcard < 0 ? steps : steps.slice(0, wildcard)) as Path;
}

export function requireValid({ failures }: Message<'Checked'>, subject: string): void {
  if (failures.length === 0) return;
  throw new Failure(
    failures.map(({ property, reason }): Diagnostic => {
      const message = `${property ? `${property} of ${subject}` : subject} is not valid: ${reason}`;
      return { code: 'invalid-value', message, path: pathIn(property) };
    }),
  );
}

/** Pulumi's SDKs fill in a setting from the environment, and send all that is not text as JSON. */
function settingsFor({ settingSpecs }: PackageTypes, config: Mapping, { env }: Launch): Mapping {
  return mappingOf(
    entriesOf(settingSpecs).flatMap(([name, spec]) => {
      const inherited = spec.defaultInfo?.environment?.map((variable) => env[variable]).find(Boolean);
      const value = fieldOf(config, name) ?? inherited ?? spec.default;
      if (value === undefined) return [];
      const plain = reveal(value);
      const text = typeof plain === 'string' ? plain : JSON.stringify(plain);
      return [[name, spec.secret || containsSecret(value) ? secret(text) : text] as const];
    }),
  );
}

/** One configuration of a provider. Its process is started again if it has crashed. */
export class Client {
  readonly types: PackageTypes;
  readonly context: Context;
  /** As the provider gets them. */
  readonly settings: Mapping;
  readonly #launch: Launch;
  readonly #isBare: boolean;
  readonly #listeners = new Set<(log: Log) => void>();
  #current: Promise<Configured> | undefined;

  /** Without `config`, the provider gets no settings, and it may complain of that. */
  constructor(launch: Launch, types: PackageTypes, config: Mapping | undefined, context: Context) {
    this.#launch = launch;
    this.types = types;
    this.context = context;
    this.settings = config ? settingsFor(types, config, launch) : {};
    this.#isBare = !config;
  }

  async running(): Promise<Configured> {
    const current = (this.#current ??= this.#start());
    let configured: Configured | undefined;
    try {
      configured = await current;
    } finally {
      if (!configured?.plugin.alive && this.#current === current) this.#current = undefined;
    }
    return configured.plugin.alive ? configured : (this.#current ??= this.#start());
  }

  /** Passes on what the provider logs about a resource while `work` runs. */
  async listening<T>(urn: string, onLog: (log: Log) => void, work: () => Promise<T>): Promise<T> {
    const listener = (log: Log): void => (log.urn === urn ? onLog(log) : undefined);
    this.#listeners.add(listener);
    try {
      return await work();
    } finally {
      this.#listeners.delete(listener);
    }
  }

  async close(): Promise<void> {
    const configured = await this.#current?.catch(() => undefined);
    this.#current = undefined;
    await configured?.plugin.close();
  }

  async #start(): Promise<Configured> {
    const plugin = await PluginProcess.start(this.#launch, (log) => this.#listeners.forEach((tell) => tell(log)));
    try {
      const { acceptSecrets, supportsPreview } = await this.#configure(plugin).catch((thrown: unknown) => {
        if (this.#isBare && thrown instanceof Failure && plugin.alive)
          return { acceptSecrets: true, supportsPreview: true };
        throw thrown;
      });
      return {
        plugin,
        supportsPreview,
        struct: (values) => toStruct(acceptSecrets ? values : (reveal(values) as Mapping)),
      };
    } catch (thrown) {
      await plugin.close();
      const missing = thrown instanceof Refusal && detailOf(thrown.error, 'MissingKeys')?.keys;
      if (!missing) throw thrown;
      const names = listWords(missing.map(({ key }) => JSON.stringify(key.split(':').at(-1))));
      const message = `the provider ${this.context.name} needs ${names} among its settings`;
      throw new Failure({ code: 'missing-property', message, hint: missing.map(({ value }) => value).join('\n') });
    }
  }

  async #configure(plugin: PluginProcess): Promise<Message<'ConfigureResponse'>> {
    const { name, signal } = this.context;
    const pack = this.types.spec.name;
    const given = reveal(this.settings) as Mapping;
    const request = { ...identify(this.context, `pulumi:providers:${pack}`, name), olds: {}, news: toStruct(given) };
    const checked = this.#isBare
      ? undefined
      : await plugin.call('CheckConfig', request, signal).catch(unlessUnimplemented);
    if (checked) requireValid(checked, `the provider ${name}`);
    const args = checked?.values ? fromStruct(checked.values) : given;
    const variables = entriesOf(reveal(args) as Mapping).map(([key, value]) => ({
      key: `${pack}:config:${key}`,
      value: typeof value === 'string' ? value : JSON.stringify(value),
    }));
    const features = { acceptSecrets: true, sendsOldInputs: true, sendsOldInputsToDelete: true };
    return plugin.call('Configure', { variables, args: toStruct(copyMarks(args, this.settings)), ...features }, signal);
  }
}
