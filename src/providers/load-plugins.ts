import { join, relative, sep } from 'node:path';
import type { Jiti } from 'jiti';
import type { Environment } from '../core/environment.js';
import { askAbout, didYouMean, listWords, nearest } from '../core/spelling.js';
import { entriesOf, fieldOf, mappingOf } from '../core/value.js';
import {
  isGitAddress,
  PULUMI_PREFIX,
  schemeOf,
  TERRAFORM_PREFIX,
  type Access,
  type LoadedModule,
  type PluginLoader,
  type VersionWish,
} from '../plugin/plugin-loader.js';
import type { Answer, Provider } from '../plugin/provider-contract.js';
import { adaptProvider } from './typescript/adapt-provider.js';
import { importPlugin } from './import-plugin.js';
import { resolvePlugin } from './resolve-plugin.js';

type LazyDefault = () => Promise<{ readonly default: unknown }>;

export interface BuiltIn {
  readonly providers: Readonly<Record<string, LazyDefault>>;
  /** By the name after `std:`. `file` is absolute. One without `load` is a YAML component. */
  readonly modules: Readonly<Record<string, { readonly file: string; readonly load?: LazyDefault }>>;
}

export interface LoaderOptions {
  /** The project's folder. */
  readonly dir: string;
  readonly builtIn: BuiltIn;
  /** The running copy of each module that a plugin may import with no install, by its name, such as `drystone`. */
  readonly api: Readonly<Record<string, () => Promise<object>>>;
  /** For finding and running Terraform and Pulumi providers. `process.env` if left out. */
  readonly env?: Environment | undefined;
  /** Tells how the installation of a Terraform provider is going. */
  readonly progress?: ((message: string, fraction?: number) => void) | undefined;
  /** Awaited before any code of the project's own runs. If it rejects, so does the load, and the code does not run. */
  readonly beforePlugin?: (() => Promise<void>) | undefined;
  readonly access?: Access | undefined;
}

const STD = 'std:';
const YAML_FILE = /\.ya?ml$/i;

type Opener = (name: string, version: VersionWish | undefined, options: LoaderOptions) => Promise<Answer<Provider>>;

/** The adapter for each source scheme, by its prefix. Each is loaded when it is first needed. */
const OPENERS: Readonly<Record<string, Opener>> = {
  async [TERRAFORM_PREFIX](source, version, { dir, env = process.env, progress, access }) {
    const { openTerraformProvider } = await import('./terraform/index.js');
    return openTerraformProvider({ source, ...version, dir, env, progress, access });
  },
  async [PULUMI_PREFIX](source, version, { dir, env = process.env, access }) {
    const { openPulumiProvider } = await import('./pulumi/open-provider.js');
    return openPulumiProvider({ source, ...version, dir, env, access });
  },
};

function memoized<T, More = never>(
  load: (key: string, more?: More) => Promise<T>,
): (key: string, more?: More) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (key, more) => {
    const result = results.get(key) ?? load(key, more);
    results.set(key, result);
    return result;
  };
}

async function startJiti({ dir, api }: LoaderOptions): Promise<Jiti> {
  const { createJiti } = await import('jiti');
  const modules = await Promise.all(entriesOf(api).map(async ([name, load]) => [name, await load()] as const));
  // jiti would keep compiled code in the shared temporary folder, where another user could put their own.
  return createJiti(join(dir, 'drystone.yaml'), {
    virtualModules: mappingOf(modules),
    moduleCache: false,
    fsCache: false,
  });
}

async function standardModule({ modules }: BuiltIn, source: string): Promise<Answer<LoadedModule>> {
  const entry = fieldOf(modules, source.slice(STD.length));
  if (entry) {
    const { file, load } = entry;
    return { ok: true, value: load ? { kind: 'code', file, value: (await load()).default } : { kind: 'yaml', file } };
  }
  const names = Object.keys(modules).map((name) => STD + name);
  const hint = didYouMean(source, names) ?? (names.length > 0 ? `It has ${listWords(names)}.` : undefined);
  const message = `the standard library has no ${JSON.stringify(source)}`;
  return { ok: false, problems: [{ code: 'plugin-not-found', message, hint }] };
}

/** No adapter has to know whether it is simulated, so none can connect to a service by mistake. */
function withSimulation(provider: Provider): Provider {
  return {
    ...provider,
    async connect(config, context) {
      if (!context.simulation) return provider.connect(config, context);
      const { simulate } = await import('./simulated/simulate.js');
      return simulate(provider, config, context, context.simulation);
    },
  };
}

/**
 * A loader runs each plugin once, and a new loader runs it again. Node caches the JavaScript and JSON files that a
 * plugin imports, so only a new process is sure to see every edit.
 */
export function createPluginLoader(options: LoaderOptions): PluginLoader {
  const { dir, builtIn } = options;
  const builtInProviders = Object.keys(builtIn.providers);
  let started: Promise<Jiti> | undefined;
  const jiti = (): Promise<Jiti> => (started ??= startJiti(options));
  const shown = (file: string): string =>
    relative(dir, file)
      .split(sep)
      .join('/')
      .replace(/^(?!\.\.\/)/, './');

  const loadFile = memoized(async (file): Promise<Answer<LoadedModule>> => {
    if (YAML_FILE.test(file)) return { ok: true, value: { kind: 'yaml', file } };
    await options.beforePlugin?.();
    const exported = await importPlugin(await jiti(), shown(file), file, dir);
    return exported.ok ? { ok: true, value: { kind: 'code', file, value: exported.value } } : exported;
  });

  const module = memoized(async (source) => {
    if (source.startsWith(STD)) return standardModule(builtIn, source);
    if (isGitAddress(source)) {
      const { checkOut } = await import('./check-out.js');
      const found = await checkOut(source, { dir, env: options.env ?? process.env, progress: options.progress });
      return found.ok ? loadFile(found.value.file) : found;
    }
    const file = await resolvePlugin(source, dir, jiti, builtInProviders);
    if (file.ok) return loadFile(file.value);
    const standard = /^[A-Z]\w+$/.test(source) && nearest(source, Object.keys(builtIn.modules));
    if (!standard) return file;
    const hint = askAbout(source, STD + standard);
    return { ...file, problems: file.problems.map((problem) => ({ ...problem, hint })) };
  });

  const adapted = async (source: string, version?: VersionWish): Promise<Answer<Provider>> => {
    const { prefix } = schemeOf(source);
    const open = fieldOf(OPENERS, prefix);
    if (open) return open(source.slice(prefix.length), version, options);
    const load = fieldOf(builtIn.providers, source);
    if (load) return adaptProvider((await load()).default, { source }, dir);
    if (isGitAddress(source)) {
      const hint = 'Install it as an npm package, or copy its file into the project.';
      return { ok: false, problems: [{ code: 'plugin-not-found', message: 'a provider cannot come from git', hint }] };
    }
    const loaded = await module(source);
    if (!loaded.ok) return loaded;
    const { value } = loaded;
    if (value.kind === 'code') {
      // However its path is spelt, one file is one provider, with one set of claims.
      return adaptProvider(
        value.value,
        { source: source.startsWith('.') ? shown(value.file) : source, file: value.file },
        dir,
      );
    }
    const message = `${source} is a YAML file, and a provider is written in TypeScript or JavaScript`;
    return {
      ok: false,
      problems: [{ code: 'plugin-error', message, hint: 'To use a component, give it as a "type".' }],
    };
  };

  const provider = memoized(async (source, version?: VersionWish): Promise<Answer<Provider>> => {
    const loaded = await adapted(source, version);
    return loaded.ok ? { ok: true, value: withSimulation(loaded.value) } : loaded;
  });

  return { builtInProviders, provider, module };
}
