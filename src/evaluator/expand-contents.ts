import { dirname } from 'node:path';
import { addressOf } from '../core/address.js';
import { error } from '../core/diagnostic.js';
import type { NeedProvider } from './add-provider.js';
import { addProvidedComponent } from './add-provided-component.js';
import { addResource } from './add-resource.js';
import type { Block, CodeComponent, Contents, YamlComponent } from './block.js';
import { buildCodeComponent } from './build-code-component.js';
import type { Library } from './check-body.js';
import type { CodeContents } from './code-contents.js';
import { componentInputs } from './component-inputs.js';
import { expandBlock } from './expand-block.js';
import type { Part } from './form.js';
import { reportIn, withUses, type Frame } from './frame.js';
import { checkPassedPatterns } from './passed-ignore-changes.js';
import { projectPath } from './plugin-source.js';
import { readOptions, type Item } from './read-options.js';
import { constant, FAILED, type Lazy, type Source, type Work } from './source.js';
import { aliasOf, emitValue, NOT_KNOWN, sourceOf } from './value-now.js';
import { wire } from './wire.js';

const MAX_COMPONENT_DEPTH = 32;

export interface Expander {
  readonly library: Library;
  readonly needProvider: NeedProvider;
}

function spawnValue(frame: Frame, kind: 'var' | 'out', name: string, part: Part): Lazy {
  const scope = { frame };
  function* work(): Work<Source> {
    return (yield* aliasOf(part, scope)) ?? (yield* sourceOf(`${kind}:${addressOf(frame.address, name)}`, part, scope));
  }
  if (part.kind === 'constant') return constant(part.value);
  return frame.compiler.tasks.spawn(
    kind === 'var' ? frame.label + name : `${frame.label.slice(0, -1)}.${name}`,
    work(),
  );
}

function nameChild(frame: Frame, name: string, lazy: Lazy): void {
  frame.names.set(name, lazy);
  frame.children.set(name, lazy);
}

/** Adds a task to the frame for each name. No task runs until all the names are defined. */
export function expandContents(expander: Expander, { variables, blocks, refusedNames }: Contents, frame: Frame): void {
  const { program, stack } = frame.compiler.request;
  frame.names.set('stack', constant(stack)).set('project', constant(program.name));
  for (const [name, part] of variables) frame.names.set(name, spawnValue(frame, 'var', name, part));
  for (const name of refusedNames) frame.children.set(name, FAILED);
  const add = (item: Item): Work<Source> => addItem(expander, item);
  for (const [at, block] of blocks.entries()) {
    nameChild(
      frame,
      block.name,
      frame.compiler.tasks.spawn(frame.label + block.name, expandBlock(block, frame, [...frame.order, at], add)),
    );
  }
}

/** The same for what code has declared. Its blocks come after the first `before` blocks of the frame. */
export function expandBuilt(expander: Expander, { children }: CodeContents, frame: Frame, before = 0): void {
  const add = (item: Item): Work<Source> => addItem(expander, item);
  const loops = new Map<string, Map<string, Lazy>>();
  for (const [at, { block, key }] of children.entries()) {
    const { name } = block;
    const work = expandBlock(block, frame, [...frame.order, before + at], add, key);
    const task = frame.compiler.tasks.spawn(frame.label + name, work);
    if (key === undefined) nameChild(frame, name, task);
    else loops.set(name, (loops.get(name) ?? new Map<string, Lazy>()).set(key, task));
  }
  for (const [name, parts] of loops) nameChild(frame, name, { kind: 'group', parts });
}

function addItem(expander: Expander, item: Item): Work<Source> {
  const { type } = item.block;
  if (!type) return checkUntyped(item);
  if (type.kind === 'provided' && type.isComponent) return addProvidedComponent(expander, type, item);
  return type.kind === 'provided'
    ? addResource(expander.library, expander.needProvider, type, item)
    : addComponent(expander, type, item);
}

/** For a block with an invalid type. Its expressions are still evaluated, to find further errors. */
function* checkUntyped({ block, scope }: Item): Work<Source> {
  emitValue(scope.frame.compiler.freshId('check'), yield* wire(block.properties, scope));
  return FAILED;
}

function* addComponent(expander: Expander, type: YamlComponent | CodeComponent, item: Item): Work<Source> {
  const { library } = expander;
  const { block, address, order } = item;
  const { compiler, label, usedAt: outerUses = [] } = item.scope.frame;
  const span = block.locate([]);
  if (depthOf(item.scope.frame) >= MAX_COMPONENT_DEPTH) {
    const hint = 'A component that uses itself needs a "when" condition that stops the recursion.';
    const tooDeep = error(
      'limit-exceeded',
      `components are nested more than ${MAX_COMPONENT_DEPTH} deep, which is the limit`,
      { hint, span },
    );
    compiler.stop(withUses(tooDeep, outerUses.slice(-1)));
  }
  if (!compiler.count('components', 1, () => span)) return FAILED;

  const inputs = componentInputs(type, item);
  const options = yield* readOptions(library, item);
  if (!options.picked) return compiler.request.validating ? NOT_KNOWN : FAILED;
  const file = type.kind === 'code' ? type.file : type.component.file.path;
  const component = { dir: projectPath(compiler.request.files.dir, dirname(file)), name: block.name, address };
  let frame: Frame = {
    compiler,
    address,
    label: `${label}${block.name}/`,
    order,
    usedAt: span ? [{ message: 'used here', span }, ...outerUses] : outerUses,
    inherited: { ...options, needs: [...type.needs, ...options.needs] },
    names: new Map([['inputs', inputs]]),
    children: new Map(),
  };

  let children: readonly Block[];
  let outputs: ReadonlyMap<string, Part>;
  if (type.kind === 'yaml') {
    const contents = library.components.get(type) as Contents;
    frame.names.set('component', constant(component));
    expandContents(expander, contents, frame);
    children = contents.blocks;
    outputs = contents.outputs;
  } else {
    const built = yield* buildCodeComponent(library, type, item, inputs, frame, component);
    if ('kind' in built) return built;
    frame = { ...frame, inherited: { ...frame.inherited, dependsOn: options.dependsOn.concat(built.dependsOn) } };
    expandBuilt(expander, built, frame);
    children = built.children.map((child) => child.block);
    outputs = built.outputs;
  }
  for (const mistake of checkPassedPatterns(library, options.own.ignoreChanges ?? [], block, children))
    reportIn(item.scope.frame, mistake);
  const parts = new Map(Array.from(outputs, ([name, part]) => [name, spawnValue(frame, 'out', name, part)]));
  return { kind: 'group', parts, component: { type: type.text, children: frame.children } };
}

function depthOf({ label }: Frame): number {
  return label.split('/').length - 1;
}
