import { posix } from 'node:path';
import { error, type Diagnostic } from '../../core/diagnostic.js';
import type { ProjectFiles } from '../../core/files.js';
import type { Evaluated } from '../../core/graph.js';
import { lineText, positionOf, type SourceSpan } from '../../core/source.js';
import { listWords } from '../../core/spelling.js';
import { meantBy } from '../../core/synonyms.js';
import type { JsonObject } from '../../core/value.js';
import { loadData, loadFile, pathFrom, type Loaded } from '../load-file.js';
import { loadSections } from '../load-sections.js';
import { entryOf, isEmpty, type MappingEntry, type Node, type Text } from '../node.js';
import { expressionsIn } from '../plain-value.js';
import {
  given,
  inOrder,
  notComputable,
  readBoolean,
  readEntries,
  readFields,
  readText,
  readTexts,
  type Fields,
} from '../shape.js';
import { envelopeOf } from './envelope.js';
import type { StackFile, StackSettings } from './stack-file.js';

const SETTINGS = ['extends', 'sandbox', 'state', 'secrets', 'environments', 'deployed'] as const;
const KEYS = [...SETTINGS, 'config', 'description'] as const;
type Layer = Fields<(typeof KEYS)[number]>;
type Load = (path: string, namedAt: SourceSpan) => Loaded;

const LONGEST_CHAIN = 100;
// A line with one of these alone is the only kind that surely holds no secret.
const HARMLESS_LINE = /^(?:extends|sandbox):/i;

function misplaced(key: string, value: Node): string | undefined {
  if (/^(?:providers|resources|outputs|lookups|policies)$/.test(key))
    return `"${key}" belongs in the program. For what differs between stacks, declare a config value there, and set it here.`;
  return (
    entryOf(value, 'config') &&
    'The file is named after its stack. Remove this line, and move the lines below it to the left.'
  );
}

/** A stack's own file and those that it extends, weakest first. */
class Layers {
  readonly all: Layer[] = [];
  /** Mistakes that may hide or change a setting. */
  readonly doubts: Diagnostic[] = [];
  readonly others: Diagnostic[] = [];
  complete = true;
  readonly #load: Load;
  readonly #seen = new Set<string>();

  constructor(main: Loaded, load: Load) {
    this.#load = load;
    this.#add(main, [posix.normalize(main.file.path)]);
  }

  #add(loaded: Loaded, chain: readonly string[]): void {
    const fields = this.#read(loaded);
    const before = this.doubts.length;
    const bases = readTexts(fields?.extends?.value, '"extends"', this.doubts);
    this.complete &&= fields !== undefined && this.doubts.length === before;
    for (const { text, span } of bases) {
      const path = pathFrom(loaded.file.path, text);
      if (chain.includes(path)) {
        const circle = [...chain.slice(chain.indexOf(path)), path].join(' -> ');
        const hint = 'Remove one of these "extends".';
        this.doubts.push(
          error('extends-cycle', `stack files extend each other in a circle: ${circle}`, { span, hint }),
        );
      } else if (chain.length > LONGEST_CHAIN) {
        this.doubts.push(error('limit-exceeded', `"extends" goes more than ${LONGEST_CHAIN} files deep`, { span }));
        this.complete = false;
      } else if (!this.#seen.has(path)) {
        // A file that is reached twice counts the first time only, or it would undo what was built on it.
        this.#seen.add(path);
        this.#add(this.#load(path, span), [...chain, path]);
      }
    }
    this.all.push(fields ?? {});
  }

  #read({ file, root, diagnostics }: Loaded): Layer | undefined {
    // An expression that lacks quotes is refused as an expression, and quotes would not help.
    const refused = new Set(root ? expressionsIn(root).map(({ span }) => span.start) : []);
    for (const each of diagnostics) {
      if (each.code !== 'needs-quotes' || !refused.has(each.span?.start ?? -1)) this.doubts.push(each);
    }
    const found: Diagnostic[] = [];
    const hint = `It takes ${listWords(KEYS)}.`;
    const otherwise = (): string => `If this is a config value, it belongs under "config:", indented. ${hint}`;
    const fields = root && readFields(root, { subject: file.path, keys: KEYS, hint, misplaced, otherwise }, found);
    // A key that is not understood may hold config values, which would then be missed too.
    this.complete &&= found.length === 0;
    const keyAt = new Map(root?.kind === 'mapping' ? root.entries.map(({ key, keySpan }) => [keySpan, key]) : []);
    for (const each of found) {
      const key = each.span && keyAt.get(each.span);
      (key === undefined || meantBy(key, SETTINGS) ? this.doubts : this.others).push(each);
    }
    return fields;
  }

  /** The strongest file that gives the key decides. `null` removes it, and a key left blank changes nothing. */
  setting(key: 'sandbox' | 'state' | 'secrets' | 'environments'): Node | undefined {
    return given(this.all.findLast((layer) => !isBlank(layer[key]))?.[key]);
  }
}

function isBlank(entry: MappingEntry | undefined): boolean {
  return !entry || (entry.value.kind === 'scalar' && entry.value.value === null && entry.value.text === '');
}

function readDeployed(entry: MappingEntry | undefined, found: Diagnostic[]): StackSettings['deployed'] {
  if (!entry || !given(entry)) return undefined;
  const before = found.length;
  const hint = 'Drystone writes this note itself. Restore it from version control.';
  const fields = readFields(entry.value, { subject: '"deployed"', keys: ['id', 'state'], hint }, found);
  const part = (key: 'id' | 'state'): Text | undefined =>
    readText(fields?.[key]?.value, `"${key}" of "deployed"`, found);
  const [id, state] = [part('id'), part('state')];
  if (id && state) return { id: id.text, state: state.text, span: entry.keySpan };
  if (found.length === before) {
    found.push(error('missing-key', `"deployed" has no "${id ? 'state' : 'id'}"`, { span: entry.keySpan, hint }));
  }
  return undefined;
}

function readSettings(layers: Layers): StackSettings {
  const { doubts } = layers;
  const sandbox = layers.setting('sandbox');
  return {
    sandbox: readBoolean(sandbox, '"sandbox"', doubts) ?? false,
    sandboxSpan: sandbox?.span,
    state: readText(layers.setting('state'), '"state"', doubts),
    secrets: readText(layers.setting('secrets'), '"secrets"', doubts),
    environments: readTexts(layers.setting('environments'), '"environments"', doubts),
    deployed: readDeployed(layers.all.at(-1)?.deployed, doubts),
    sure: doubts.length === 0,
  };
}

/** Mappings merge, null removes a key, and anything else is replaced. An encrypted value is one thing. */
function mergeEntries(weaker: readonly MappingEntry[], stronger: readonly MappingEntry[]): MappingEntry[] {
  const merged = new Map(weaker.map((entry) => [entry.key, entry]));
  for (const entry of stronger) {
    const [base, { value }] = [merged.get(entry.key)?.value, entry];
    if (isEmpty(value)) merged.delete(entry.key);
    else if (
      base?.kind !== 'mapping' ||
      value.kind !== 'mapping' ||
      (envelopeOf(base) ?? envelopeOf(value)) !== undefined
    ) {
      merged.set(entry.key, entry);
    } else merged.set(entry.key, { ...entry, value: { ...value, entries: mergeEntries(base.entries, value.entries) } });
  }
  return [...merged.values()];
}

function readConfig(layers: Layers): Map<string, MappingEntry> {
  let merged: readonly MappingEntry[] = [];
  for (const { config } of layers.all) {
    if (isBlank(config)) continue;
    const entries = readEntries(config?.value, '"config"', layers.others);
    layers.complete &&= entries !== undefined;
    for (const { span } of (entries ?? []).flatMap(({ value }) => expressionsIn(value))) {
      layers.others.push(
        notComputable(span, 'a stack file', 'Write the value out, or compute it under "variables" in the program.'),
      );
    }
    merged = given(config) ? mergeEntries(merged, entries ?? []) : [];
  }
  return new Map(merged.map((entry) => [entry.key, entry]));
}

/** Without the program nobody knows which values are secret, so hardly any line is shown. */
function conceal(found: readonly Diagnostic[]): Diagnostic[] {
  return inOrder(found).map((diagnostic) => {
    const { span } = diagnostic;
    const isHarmless = !span || HARMLESS_LINE.test(lineText(span.file, positionOf(span.file, span.start).line));
    return isHarmless ? diagnostic : { ...diagnostic, concealed: true };
  });
}

function assemble(files: ProjectFiles, main: Loaded): Evaluated<StackFile> {
  const layers = new Layers(main, (path, namedAt) => loadFile(files, path, { sensitive: true, namedAt }));
  const value = { ...readSettings(layers), file: main.file, config: readConfig(layers), complete: layers.complete };
  return { value, diagnostics: conceal([...layers.doubts, ...layers.others]) };
}

/** Reads a stack file and those that it extends. Its config is checked later, by `resolveConfig`. */
export function readStack(files: ProjectFiles, path: string): Evaluated<StackFile> {
  return assemble(files, loadFile(files, path, { sensitive: true }));
}

/** What a stack file would say, given as data. It counts as a file in the project's folder. */
export function stackFromData(files: ProjectFiles, data: JsonObject): Evaluated<StackFile> {
  return assemble(files, loadData('(inline settings)', data, { sensitive: true }));
}

/** Reads only the settings, and reports only the mistakes that put them in doubt. */
export function readStackSettings(files: ProjectFiles, path: string): Evaluated<StackSettings> {
  const load = (each: string, namedAt?: SourceSpan): Loaded =>
    loadSections(files, each, SETTINGS, { sensitive: true, namedAt });
  const layers = new Layers(load(path), load);
  return { value: readSettings(layers), diagnostics: conceal(layers.doubts) };
}
