import assert from 'node:assert/strict';
import { keysOf, sameValue } from '../core/value.js';
import { changedInputs } from '../providers/typescript/replace-causes.js';
import { inputsOf, type ChangeSample, type Parents, type TypeSample } from './conformance-sample.js';
import { differences } from './differences.js';
import { HarnessError } from './harness-error.js';
import { newMark, type Inputs, type ProviderHarness, type TestObject } from './provider-harness.js';

/** One case under way: a fresh connection, with the parents in place. */
export interface Trial {
  readonly harness: ProviderHarness;
  readonly sample: TypeSample;
  readonly parents: Parents;
  readonly inputs: Inputs;
  /** The type has a `read`, so it can tell what is really there. */
  readonly readable: boolean;
  readonly findable: boolean;
}

async function mustRead({ harness }: Trial, object: TestObject, when: string): Promise<TestObject> {
  const real = await harness.read(object);
  assert.ok(real, `${when}, read says that the object is gone`);
  return real;
}

async function expectEmptyPlan({ harness }: Trial, object: TestObject, inputs: Inputs, when: string): Promise<void> {
  const planned = await harness.plan(object.type, inputs, object);
  if (planned.action === 'none') return;
  const found = differences(planned.inputs, object.marked.inputs);
  const reasons = found.length > 0 ? found : differences(planned.outputs, object.marked.outputs, ['outputs']);
  assert.fail(`${when}, the plan is "${planned.action}" and not empty: ${reasons.join('; ')}`);
}

/** Nothing is left to do, whether or not the object is read first, and a read shows no drift. */
async function expectSettled(trial: Trial, object: TestObject, inputs: Inputs, when: string): Promise<TestObject> {
  await expectEmptyPlan(trial, object, inputs, when);
  const real = await mustRead(trial, object, when);
  await expectEmptyPlan(trial, real, inputs, `${when} and a read`);
  const drift = differences(object.marked.inputs, real.marked.inputs);
  assert.ok(drift.length === 0, `${when}, read shows drift: ${drift.join('; ')}`);
  return real;
}

async function failureOf(call: Promise<unknown>, what: string): Promise<HarnessError> {
  try {
    await call;
  } catch (thrown) {
    if (thrown instanceof HarnessError) return thrown;
    throw thrown;
  }
  return assert.fail(`${what} succeeded, and should have been refused`);
}

export async function checkCreate(trial: Trial): Promise<void> {
  const { harness, sample, inputs } = trial;
  const errors = (await harness.validate(sample.type, inputs)).filter(({ severity }) => severity !== 'warning');
  if (errors.length > 0) throw new HarnessError(errors);
  await expectSettled(trial, await harness.create(sample.type, inputs), inputs, 'after a create');
}

export function checkCoverage({ harness, sample, parents }: Trial): void {
  const changed = (sample.changes ?? []).flatMap(({ set }) => Object.keys(inputsOf(set, parents)));
  const covered = new Set([...changed, ...(sample.unchanged ?? [])]);
  const missed = keysOf(harness.provider.resourceSchema(sample.type)?.inputs ?? {}).filter(
    (name) => !covered.has(name),
  );
  assert.ok(missed.length === 0, `no change covers ${missed.join(', ')}: add one, or list it under "unchanged"`);
}

async function changeTo(
  trial: Trial,
  object: TestObject,
  { inputs, action, when }: { inputs: Inputs; action: ChangeSample['action']; when: string },
): Promise<TestObject> {
  const { harness } = trial;
  const planned = await harness.plan(object.type, inputs, object);
  const causes = planned.replaceCauses.map(({ path, reason }) => ` (${path.join('.')} ${reason})`).join('');
  assert.equal(planned.action, action, `${when} plans "${planned.action}"${causes} and not "${action}"`);
  if (action !== 'replace') return expectSettled(trial, await harness.update(object, inputs), inputs, `after ${when}`);
  const successor = await harness.replace(object, inputs);
  if (trial.readable && successor.id !== object.id) {
    assert.equal(await harness.read(object), undefined, `after ${when}, the old object is still there`);
  }
  return expectSettled(trial, successor, inputs, `after ${when}`);
}

export async function checkChange(trial: Trial, change: ChangeSample): Promise<void> {
  const { harness, sample, parents } = trial;
  const { action, back = action } = change;
  const before = { ...trial.inputs, ...inputsOf(change.from, parents) };
  const after = { ...before, ...inputsOf(change.set, parents) };
  const original = await harness.create(sample.type, before);
  const changed = await changeTo(trial, original, { inputs: after, action, when: 'the change' });
  const observable = action === 'update' && trial.readable && !change.recordedOnly;
  // A read that starts from the earlier record proves that the change is real, and not merely echoed.
  const expectSeen = async (record: TestObject, when: string): Promise<void> => {
    const { marked } = await mustRead(trial, record, when);
    const seen = !sameValue(marked.inputs, record.marked.inputs) || !sameValue(marked.outputs, record.marked.outputs);
    assert.ok(seen, `${when}, a read from the earlier record shows no difference. Is the change "recordedOnly"?`);
  };
  if (observable) await expectSeen(original, 'after the change');
  await changeTo(trial, changed, { inputs: before, action: back, when: 'going back' });
  if (observable && back === 'update') await expectSeen(changed, 'after going back');
}

export async function checkDrift(trial: Trial, change: ChangeSample | undefined): Promise<void> {
  const { harness, sample, parents } = trial;
  const inputs = { ...trial.inputs, ...inputsOf(change?.from, parents) };
  const object = await harness.create(sample.type, inputs);
  if (change) await harness.update(object, { ...inputs, ...inputsOf(change.set, parents) });
  else await sample.drift?.(object, harness);
  const drifted = await mustRead(trial, object, 'after a change from outside');
  const { action } = await harness.plan(sample.type, inputs, drifted);
  assert.ok(action === 'update' || action === 'replace', 'a change from outside leaves the plan empty');
  await changeTo(trial, drifted, { inputs, action, when: 'undoing the drift' });
}

export async function checkImport(trial: Trial): Promise<void> {
  const { harness, sample, inputs } = trial;
  const object = await harness.create(sample.type, inputs);
  let imported = await harness.import(sample.type, object.id, inputs);
  assert.ok(imported, 'import does not find the object');
  assert.equal(imported.id, object.id, 'import gives another id than create did');
  const planned = await harness.plan(sample.type, inputs, imported);
  const changed = changedInputs(planned.inputs, imported.marked.inputs);
  if (changed.length > 0 && changed.every((name) => sample.notImported?.includes(name))) {
    imported = await harness.update(imported, inputs);
  }
  await expectSettled(trial, imported, inputs, 'after an import');
  await harness.delete(imported);
  if (!trial.readable) return;
  assert.equal(await harness.import(sample.type, object.id, inputs), undefined, 'import finds a deleted object');
}

/** `whole` without the fields that `model` lacks. A lookup may give more of an object than the program set. */
function partOf(whole: unknown, model: unknown): unknown {
  if (typeof whole !== 'object' || typeof model !== 'object' || !whole || !model) return whole;
  if (Array.isArray(whole)) return whole.map((item, index) => partOf(item, Reflect.get(model, index)));
  return Object.fromEntries(Object.entries(model).map(([key, part]) => [key, partOf(Reflect.get(whole, key), part)]));
}

export async function checkLookup({ harness, sample, inputs }: Trial): Promise<void> {
  const object = await harness.create(sample.type, inputs);
  const by = keysOf(harness.provider.lookupSchema(sample.type)?.inputs ?? {});
  const identity = Object.fromEntries(by.map((name) => [name, object.inputs[name]]));
  const found = await harness.lookup(sample.type, identity);
  for (const [name, value] of Object.entries({ id: object.id, ...object.outputs })) {
    assert.deepEqual(partOf(found[name], value), value, `the lookup gives another ${name} than create did`);
  }
  await harness.delete(object);
  const { code, message } = await failureOf(harness.lookup(sample.type, identity), 'a lookup of a deleted object');
  assert.equal(code, 'not-found', `a lookup of a deleted object says: ${message}`);
}

export async function checkFind(trial: Trial): Promise<void> {
  const { harness, sample, inputs } = trial;
  const mark = newMark();
  assert.equal(await harness.find(sample.type, inputs, mark), undefined, 'find sees an object before its create');
  const object = await harness.create(sample.type, inputs, { mark });
  const found = await harness.find(sample.type, inputs, mark);
  assert.ok(found, 'find does not see what create made');
  assert.equal(found.id, object.id, 'find gives another id than create did');
  await expectSettled(trial, found, inputs, 'after a find');
}

export async function checkRetry(trial: Trial): Promise<void> {
  const { harness, sample, inputs } = trial;
  const first = await harness.create(sample.type, inputs);
  const second = await harness.create(sample.type, inputs, { mark: first.mark });
  assert.equal(second.id, first.id, 'a second try with the same mark made a second object');
  await expectSettled(trial, second, inputs, 'after a second try');
}

export async function checkRefusal(trial: Trial, nameInput: string | undefined): Promise<void> {
  const { harness, sample, inputs } = trial;
  const object = await harness.create(sample.type, inputs);
  const same = nameInput === undefined ? inputs : { ...inputs, [nameInput]: object.inputs[nameInput] };
  const mark = newMark();
  const refusal = await failureOf(harness.create(sample.type, same, { mark }), 'a create over another object');
  assert.equal(refusal.code, 'already-exists', `a create over another object says: ${refusal.message}`);
  assert.equal(refusal.outcome, 'failed', 'a refused create must count as having had no effect');
  if (trial.findable) {
    assert.equal(await harness.find(sample.type, same, mark), undefined, 'find takes an object with another mark');
  }
  await expectSettled(trial, object, inputs, 'after a refused create');
}

export async function checkDelete({ harness, sample, inputs, readable }: Trial): Promise<void> {
  const object = await harness.create(sample.type, inputs);
  await harness.delete(object);
  if (readable) assert.equal(await harness.read(object), undefined, 'read still sees the object after its delete');
  await harness.delete(object);
}
