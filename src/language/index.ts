/**
 * Reads, checks and edits programs and stack files. Files come through `ProjectFiles`, and every path is relative to
 * the project's folder. Reading never throws for a user's mistake: it gives `{ value, diagnostics }` with as much as
 * could be read.
 */
export * from './node.js';
export * from './program/program.js';
export type * from './stack/stack-file.js';

// spanWithin(scalar: ScalarNode, start: number, end: number): SourceSpan, for offsets in `scalar.text`
export { spanWithin } from './yaml/span-within.js';
// toValue(node: Node, declaration?: Declaration): Value. Expressions stay text, and nothing is checked.
export { toValue } from './to-value.js';
// shapeHint(node: Node): string | undefined, for text where a mapping is wanted: it knows `key:value`
export { shapeHint } from './shape.js';
// toYaml(value: Json): string; fromYaml(text: string): Json, which throws a Failure that quotes none of the text
export { fromYaml } from './yaml/from-yaml.js';
export { toYaml } from './yaml/to-yaml.js';

// readProgram(files, path): Evaluated<Program>; programFromData(files, data: JsonObject): Evaluated<Program>
export { programFromData, readProgram } from './program/read-program.js';
// readProgramIdentity(files, path): ProgramIdentity
export { readProgramIdentity } from './program/read-identity.js';
// readComponent(files, path, usedAt?: SourceSpan): Evaluated<Component>
export { readComponent } from './program/read-component.js';
// readTests(files, path): Evaluated<readonly TestCase[]>
export { readTests } from './program/read-tests.js';

// readStack(files, path): Evaluated<StackFile>; stackFromData(files, data: JsonObject): Evaluated<StackFile>
// readStackSettings(files, path): Evaluated<StackSettings>, which overlooks mistakes in `config`
export { readStack, readStackSettings, stackFromData } from './stack/read-stack.js';
// resolveConfig(request: ConfigRequest): ResolvedConfig; configVariable('apiKey') is 'DRYSTONE_CONFIG_API_KEY'
export { configVariable } from './stack/config-variable.js';
export { resolveConfig } from './stack/resolve-config.js';
// envelopeOf(node): string | undefined, the text of `{ encrypted: ... }`
export { envelopeOf } from './stack/envelope.js';
// convertConfigValue(program, name, given: Json, options?: { secret?: boolean }): Evaluated<Value>, for `config set`
export { convertConfigValue } from './stack/convert-config-value.js';
// Each takes (path, bytes, ...) and gives the new bytes, or throws a Failure. `path` is only for messages.
// setConfigValue(path, bytes, name, value: Json), where a secret is given as { encrypted: envelope }
// removeConfigValue(path, bytes, name); setDeployed(path, bytes, deployed: Deployed); removeDeployed(path, bytes)
// setStackSetting(path, bytes, key: 'state' | 'secrets', text: string)
// replaceEnvelopes(path, bytes, replacements: ReadonlyMap<string, string>)
export {
  replaceEnvelopes,
  removeConfigValue,
  removeDeployed,
  setConfigValue,
  setDeployed,
  setStackSetting,
} from './stack/edit-stack.js';
export { escaped, setProgramEntry } from './edit-file.js';
