import { posix } from 'node:path';
import {
  CompletionItemKind,
  InsertTextFormat,
  type CompletionItem,
  type Position,
  type Range,
} from 'vscode-languageserver';
import { holdsSecret, isRequired, typeOf, type Declaration } from '../core/declaration.js';
import { fieldOf } from '../core/value.js';
import { BUILT_IN_FUNCTIONS, type StaticScope } from '../expression/index.js';
import type { Section } from '../features/editor/catalog.js';
import { exampleBlock } from '../features/editor/example.js';
import { entryOf, toYaml } from '../language/index.js';
import type { Cursor } from './cursor.js';
import { declarationAt, fieldsOf, stepInto, type OpenFile } from './declaration-at.js';
import { describe, FUNCTIONS, prose } from './describe.js';
import { blocksOf, isComponent } from './project-model.js';
import { scopeAt } from './scope-at.js';
import { nodeAt } from './tree.js';

/** `insertText` is in the syntax of snippets if `insertTextFormat` says so. */
type Item = CompletionItem;

const { Class, EnumMember, Field, Function: Callable, Property, Snippet, Variable } = CompletionItemKind;
/** A name with its fields and brackets, a dot, and the start of one more field. */
const PATH_BEING_TYPED = /(?<![\w$.-])([A-Za-z][\w-]*)((?:\.[\w*-]+|\[[^\]]*\])*)\.[\w-]*$/;

function item(label: string, kind: CompletionItemKind, markdown?: string): Item {
  return { label, kind, ...(markdown && { documentation: { kind: 'markdown', value: markdown } }) };
}

const choices = (words: Iterable<string>): Item[] => Array.from(words, (word) => item(word, EnumMember));

function inExpression(file: OpenFile, scope: StaticScope, typed: string): Item[] {
  const { model } = file;
  if (typed.replace(/'[^']*'|"[^"]*"/g, '').includes("'")) {
    return /\bstack\s*(?:!?=\s*|in\s*\[[^\]]*)'[\w.-]*$/.test(typed) ? choices(model.stacks.keys()) : [];
  }
  // Only the hover of a config value works out whether its default may be shown.
  const safely = (name: string, declaration: Declaration): string =>
    describe(name, { ...declaration, default: undefined });
  const [, name, steps = ''] = PATH_BEING_TYPED.exec(typed) ?? [];
  if (name !== undefined) {
    let shape: Declaration | undefined = scope.shapeOf(name);
    for (const [, field, quoted] of steps.matchAll(/\.([\w*-]+)|\[(?:'([^']*)'|[^\]]*)\]/g)) {
      shape = stepInto(shape, field ?? quoted ?? (shape?.values ? '*' : 0));
    }
    const fields = Object.keys(fieldsOf(shape) ?? {}).map((key) =>
      item(key, Field, safely(key, stepInto(shape, key) ?? {})),
    );
    if (fields.length > 0) return fields;
    // What a variable writes out, and the keys of a loop over what is written out.
    const body = model.bodyOf(file.path);
    const loop = (body.resources.get(name) ?? body.lookups.get(name))?.forEach;
    const node = loop && !steps ? loop : nodeAt(body.variables.get(name)?.value, steps.split('.').slice(1));
    if (node?.kind === 'mapping') return node.entries.map(({ key }) => item(key, Field));
    const items = node === loop && node?.kind === 'list' ? node.items : [];
    return items.flatMap((one) => (one.kind === 'scalar' ? item(one.text, Field) : []));
  }
  if (/\.[\w-]*$/.test(typed)) return [];
  const names = [...scope.names()].map((one) => item(one, Variable, safely(one, scope.shapeOf(one) ?? {})));
  const functions = [...new Set([...BUILT_IN_FUNCTIONS, ...(scope.functions?.keys() ?? [])])].map((one) => ({
    ...item(`$${one}`, Callable, prose(fieldOf(FUNCTIONS, one) ?? '')),
    sortText: `~${one}`,
  }));
  return [...names, ...functions];
}

/** The types that fit a section, each with the block of its example if that is quick to make. */
async function typesFor(file: OpenFile, section: Section): Promise<{ item: Item; block: string }[]> {
  const { types, model, path } = file;
  const components = model.bodies().flatMap((body) => {
    const relative = posix.relative(posix.dirname(path), body.file.path);
    return isComponent(body) && body.file.path !== path
      ? relative.startsWith('../')
        ? relative
        : `./${relative}`
      : [];
  });
  const found = [];
  for (const type of [...types.names(), ...components]) {
    if (types.isOfLargeProvider(type)) {
      if (types.offers(type, section))
        found.push({ item: item(type, Class), block: `type: ${type}\nproperties:\n  change-me` });
      continue;
    }
    const schema = (await types.meaningsOf(type, path))?.[section];
    if (!schema) continue;
    const block = toYaml(exampleBlock(type, section, schema, {}).block).trimEnd();
    found.push({ item: item(type, Class, prose(schema.description ?? '')), block });
  }
  for (const [type, description] of section === 'policies' ? [] : types.generated()) {
    // They come after the others, which would be lost among so many.
    const one = { ...item(type, Class, prose(description)), sortText: `~${type}` };
    found.push({ item: one, block: `type: ${type}\nproperties:\n  change-me` });
  }
  return found;
}

/** A whole block, with a stop at its name and at each placeholder. Editors indent it as they insert it. */
function snippetOf({ item: type, block }: { item: Item; block: string }): Item {
  let stop = 1;
  const body = block
    .replace(/[\\$]/g, '\\$&')
    .replace(/^/gm, '  ')
    .replace(/(?<=properties:\n +)change-me$/, '$$0')
    .replace(/change-me/g, (word) => `\${${++stop}:${word}}`);
  const insertText = `\${1:name}:\n${body}`;
  return { ...type, kind: Snippet, detail: 'A new block', insertText, insertTextFormat: InsertTextFormat.Snippet };
}

async function keysAt(file: OpenFile, at: Cursor['path'], { after }: Cursor): Promise<Item[]> {
  const [section] = at;
  const hasColon = /^[\w-]*["']?\s*:/.test(after);
  if (at.length === 1 && (section === 'resources' || section === 'lookups' || section === 'policies')) {
    return hasColon ? [] : (await typesFor(file, section)).map(snippetOf);
  }
  const written = nodeAt(file.root, at);
  const parent = await declarationAt(file, at);
  const missing = Object.keys(fieldsOf(parent) ?? {}).filter((key) => !entryOf(written, key));
  return missing.map((key) => {
    const declaration = stepInto(parent, key) ?? {};
    const isFirst = isRequired(declaration) || (at.length === 2 && key === 'type');
    return {
      ...item(
        key,
        Property,
        describe(key, at.at(-1) === 'config' ? { ...declaration, default: undefined } : declaration, true),
      ),
      insertText: hasColon ? key : `${key}: `,
      sortText: `${isFirst ? 0 : 1}${key}`,
    };
  });
}

/** The values that are names of other things in the project. */
async function namesAt(file: OpenFile, path: Cursor['path']): Promise<Item[] | undefined> {
  const { model, types } = file;
  const [section, name = '', ...rest] = path.filter((step) => typeof step === 'string');
  const body = model.bodyOf(file.path);
  const typeItems = async (of: Section): Promise<Item[]> => (await typesFor(file, of)).map((type) => type.item);
  switch (`${section === 'lookups' ? 'resources' : section} ${rest.join('.')}`) {
    case 'resources type':
    case 'policies source':
      return typeItems(section as Section);
    case 'policies types':
      return (await typeItems('resources')).filter(({ label }) => !/^(?:std:|\.)/.test(label));
    case 'policies stacks':
    case 'tests stack':
      return choices(model.stacks.keys());
    case 'providers source':
      return choices(types.providers.map(({ source }) => source));
    case 'resources options.provider':
      return choices(new Set([...body.providers.keys(), ...types.providers.map((provider) => provider.name)]));
    case 'resources options.dependsOn':
    case 'resources options.replaceWith':
      return choices(blocksOf(body).flatMap((block) => (block.name === name ? [] : block.name)));
    case 'resources options.ignoreChanges':
    case 'resources options.replaceOnChanges':
      return choices(Object.keys(fieldsOf(await declarationAt(file, [...path.slice(0, 2), 'properties'])) ?? {}));
    default:
      return undefined;
  }
}

async function valuesAt(file: OpenFile, cursor: Cursor): Promise<Item[]> {
  const { path, before } = cursor;
  const names = await namesAt(file, path);
  if (names) return names;
  const declaration = await declarationAt(file, path);
  if (!declaration) return [];
  if (fieldsOf(declaration) && /^\s*- +[\w-]*$/.test(before)) return keysAt(file, path, cursor);
  if (holdsSecret(declaration)) return [];
  const isQuoted = /["'][^"']*$/.test(before);
  return (declaration.allowed ?? (typeOf(declaration) === 'boolean' ? [true, false] : [])).map((choice) => {
    const label = typeof choice === 'string' ? choice : JSON.stringify(choice);
    return { ...item(label, EnumMember), insertText: isQuoted ? label : toYaml(choice).trim() };
  });
}

export async function complete(file: OpenFile, cursor: Cursor, position: Position): Promise<Item[]> {
  const { path, expression, isKey, before } = cursor;
  const isInExpression = expression !== undefined;
  if (isInExpression && file.model.kindOf(file.path) === 'stack') return [];
  const items = isInExpression
    ? inExpression(file, await scopeAt(file, path), expression)
    : await (isKey ? keysAt(file, path.slice(0, -1), cursor) : valuesAt(file, cursor));
  // Editors end a word at a colon, a dot or a dash, so each item says what it replaces.
  const typed = (isInExpression ? /\$?[\w-]*$/ : /[^\s"'[{,]*$/).exec(before)?.[0] ?? '';
  const range: Range = { start: { ...position, character: position.character - typed.length }, end: position };
  return items.map(({ insertText, ...rest }) => ({ ...rest, textEdit: { range, newText: insertText ?? rest.label } }));
}
