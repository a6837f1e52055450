import { basename } from 'node:path';
import { error, type Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import { didYouMean, listWords, nearest } from '../core/spelling.js';
import type { ProviderBlock } from '../language/index.js';
import type { Provider, TypeSchema } from '../plugin/provider-contract.js';
import { isPath, pluginDiagnostic, pluginSource } from './plugin-source.js';
import type { Session } from './session.js';

export type Kind = 'resource' | 'lookup';

export interface ProviderInstance {
  readonly name: string;
  readonly source: string;
  /** Undefined for a built-in provider that the program does not declare. */
  readonly block: ProviderBlock | undefined;
  /** Undefined if it could not be loaded, which has been reported. */
  readonly provider: Provider | undefined;
}

/** `aws:dynamodb:Table` is the prefix `aws` and the name `dynamodb:Table`. */
export interface TypeName {
  readonly kind: Kind;
  readonly text: string;
  readonly prefix: string;
  readonly name: string;
}

export function schemaIn({ provider }: ProviderInstance, { kind, name }: TypeName): TypeSchema | undefined {
  return kind === 'resource' ? provider?.resourceSchema(name) : provider?.lookupSchema(name);
}

/** The name that a plugin's types go by when its instances are called otherwise: `./providers/acme.ts` is `acme`. */
function nameOfSource(source: string): string {
  return basename(source).replace(/\.[cm]?[jt]s$/, '');
}

/** The program's provider instances. A built-in one that is not declared is there too, and loads on first need. */
export class ProviderCatalog {
  readonly #session: Session;
  readonly #instances = new Map<string, ProviderInstance>();

  constructor(session: Session) {
    this.#session = session;
  }

  get declared(): ProviderInstance[] {
    return [...this.#instances.values()].filter(({ block }) => block);
  }

  get names(): string[] {
    return [...new Set([...this.#instances.keys(), ...this.#session.request.plugins.builtInProviders])];
  }

  async loadDeclared(): Promise<void> {
    const { program, files } = this.#session.request;
    for (const block of program.providers.values()) {
      const source = pluginSource(block.source?.text ?? block.name, block.file.path, files.dir);
      const refusal = this.#refusalOf(block, source);
      if (refusal && !block.broken) this.#session.report(refusal);
      const provider = refusal ? undefined : await this.#load(source, block.source?.span ?? block.nameSpan);
      this.#instances.set(block.name, { name: block.name, source, block, provider });
    }
  }

  #refusalOf({ name, nameSpan, source: written }: ProviderBlock, source: string): Diagnostic | undefined {
    const builtIn = this.#session.request.plugins.builtInProviders;
    if (source.startsWith('terraform:')) {
      const hint = `Use a built-in provider (${listWords(builtIn, 'or')}), or one written in TypeScript.`;
      return error('not-supported', 'Terraform providers are not supported in this version', {
        hint,
        span: written?.span,
      });
    }
    if (written || builtIn.includes(name)) return undefined;
    const hint =
      didYouMean(name, builtIn) ?? `Add "source:" with a file, an npm package, or one of ${listWords(builtIn, 'or')}.`;
    return error('unknown-provider', `there is no built-in provider called ${JSON.stringify(name)}`, {
      hint,
      span: nameSpan,
    });
  }

  async #load(source: string, span: SourceSpan | undefined): Promise<Provider | undefined> {
    const answer = await this.#session.request.plugins.provider(source);
    if (answer.ok) return answer.value;
    for (const problem of answer.problems) this.#session.report(pluginDiagnostic(problem, span));
    return undefined;
  }

  loaded(name: string): ProviderInstance | undefined {
    return this.#instances.get(name);
  }

  async named(name: string, span: SourceSpan | undefined): Promise<ProviderInstance | undefined> {
    if (!this.#instances.has(name) && this.#session.request.plugins.builtInProviders.includes(name)) {
      this.#instances.set(name, { name, source: name, block: undefined, provider: await this.#load(name, span) });
    }
    return this.#instances.get(name);
  }

  /** Every instance of one source goes by the names of all of them, and by the name of the source. */
  #goesBy({ name, source }: ProviderInstance, prefix: string): boolean {
    return name === prefix || this.#instances.get(prefix)?.source === source || nameOfSource(source) === prefix;
  }

  offers(instance: ProviderInstance, type: TypeName): boolean {
    return this.#goesBy(instance, type.prefix) && schemaIn(instance, type) !== undefined;
  }

  /** Those that a resource without `options.provider` could use. Call `named` for the prefix first. */
  candidates(type: TypeName): ProviderInstance[] {
    const namesake = this.#instances.get(type.prefix);
    if (namesake && this.offers(namesake, type)) return [namesake];
    return [...this.#instances.values()].filter((instance) => this.offers(instance, type));
  }

  /** True if a provider that failed to load may be the one that offers the type. */
  mayHaveFailed(type: string): boolean {
    const [prefix = '', rest] = type.split(':');
    return [...this.#instances.values()].some((instance) => {
      if (instance.provider) return false;
      if (instance.source.startsWith('terraform:') && rest === undefined) return /^[a-z\d]+_\w+$/.test(type);
      const misspelt =
        !instance.block?.source && !isPath(instance.source) && nearest(instance.name, [prefix]) !== undefined;
      return misspelt || this.#goesBy(instance, prefix);
    });
  }

  /** Every type that a misspelt one may have meant. */
  async typeNames(kind: Kind, prefix: string): Promise<string[]> {
    const close = nearest(prefix, this.names);
    const names: string[] = [];
    for (const name of close === undefined ? this.names : [close]) {
      const answer = this.#instances.has(name) ? undefined : await this.#session.request.plugins.provider(name);
      const provider = answer?.ok ? answer.value : this.#instances.get(name)?.provider;
      for (const type of (kind === 'resource' ? provider?.resourceTypes : provider?.lookupTypes) ?? [])
        names.push(`${name}:${type}`);
    }
    return names;
  }
}
