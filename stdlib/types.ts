/** Tells the compiler about the built-in types. It holds only types, so it loads no provider. */
import type { builtIn } from './index.js';

type Loaders = typeof builtIn.providers;
type Section = 'resources' | 'lookups';

type Offered<Name extends keyof Loaders, S extends Section> = NonNullable<
  Awaited<ReturnType<Loaders[Name]>>['default'][S]
>;

/** A provider that leaves a section out has an index signature there, which names no type. */
type Entry<Name extends keyof Loaders, Types> = {
  [K in keyof Types & string]: string extends K ? never : { type: `${Name}:${K}`; definition: Types[K] };
}[keyof Types & string];

type Entries<S extends Section> = { [Name in keyof Loaders]: Entry<Name, Offered<Name, S>> }[keyof Loaders];
type ByType<E extends { type: string; definition: unknown }> = { [Each in E as Each['type']]: Each['definition'] };

declare module '../src/plugin/define-component.js' {
  interface ResourceTypes extends ByType<Entries<'resources'>> {}
  interface LookupTypes extends ByType<Entries<'lookups'>> {}
}
