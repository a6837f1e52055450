/** The providers that components say they need. */
import { error, type Diagnostic } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import type { SourceSpan } from '../core/source.js';
import { entriesOf, isMapping, keysOf, type Value } from '../core/value.js';
import { readComponent, type Body, type Component, type Program } from '../language/index.js';
import { isComponent, type ComponentDefinition } from '../plugin/define-component.js';
import { isGitAddress, isPath, schemeOf, type PluginLoader } from '../plugin/plugin-loader.js';
import { pluginSource, projectPath } from './plugin-source.js';
import { looksLikeTerraformType } from './terraform-providers.js';

export interface ProviderNeed {
  /** What the component calls it. */
  readonly name: string;
  readonly source: string;
  readonly version: string | undefined;
  readonly span: SourceSpan | undefined;
}

/** One spelling for the ways to write a source. Both public registries list the same Terraform providers. */
export function sourceKey(source: string): string {
  if (!schemeOf(source).downloaded) return source;
  return source.toLowerCase().replace(/:registry\.(?:opentofu\.org|terraform\.io)\//, ':');
}

/** Only a provider that can be installed on demand, or that is built in, can come with a component. */
export function refusalOfNeed(
  { name, source, span }: ProviderNeed,
  builtIn: readonly string[],
): Diagnostic | undefined {
  if (schemeOf(source).downloaded || builtIn.includes(source)) return undefined;
  const hint =
    `Give it a source such as terraform:hashicorp/${name}. ` +
    'A provider from a file or an npm package is declared in the program.';
  const message = `a component can bring a Terraform provider or a built-in one, and ${source} is neither`;
  return error('unknown-provider', message, { hint, span });
}

export function needsOfYaml({ providers }: Component): ProviderNeed[] {
  return Array.from(providers.values(), ({ name, nameSpan, source, version }) => ({
    name,
    source: source?.text ?? name,
    version: version?.text,
    span: (version ?? source)?.span ?? nameSpan,
  }));
}

/** Undefined if `providers` has the wrong shape. `span` is where the component is used. */
export function needsOfCode(definition: ComponentDefinition, span: SourceSpan | undefined): ProviderNeed[] | undefined {
  const providers = (definition.providers ?? {}) as Value;
  if (!isMapping(providers)) return undefined;
  const needs: ProviderNeed[] = [];
  for (const [name, block] of entriesOf(providers)) {
    if (!isMapping(block) || keysOf(block).some((key) => key !== 'source' && key !== 'version')) return undefined;
    const { source = name, version } = block;
    if (typeof source !== 'string' || (version !== undefined && typeof version !== 'string')) return undefined;
    needs.push({ name, source, version, span });
  }
  return needs;
}

const mayBeComponent = (type: string): boolean =>
  isPath(type) ||
  isGitAddress(type) ||
  type.startsWith('std:') ||
  (!type.includes(':') && !looksLikeTerraformType(type));

/**
 * What the program's components need, and the components inside those. A provider has one version for a project, so
 * this is found before any is loaded. It reports nothing, and cannot see the components that a `build` function adds.
 */
export async function gatherNeeds(
  program: Program,
  { files, plugins }: { readonly files: ProjectFiles; readonly plugins: PluginLoader },
): Promise<ProviderNeed[]> {
  const needs: ProviderNeed[] = [];
  const seen = new Set<string>();
  const bodies: Body[] = [program];
  for (const body of bodies) {
    for (const { type, file } of body.resources.values()) {
      if (!type || !mayBeComponent(type.text)) continue;
      const source = pluginSource(type.text, file.path, files.dir);
      if (seen.has(source)) continue;
      seen.add(source);
      const isYamlFile = isPath(source) && /\.ya?ml$/i.test(source);
      const loaded = isYamlFile ? undefined : await plugins.module(source);
      if (loaded && !loaded.ok) continue;
      if (loaded?.value.kind === 'code') {
        const { value } = loaded.value;
        if (isComponent(value)) needs.push(...(needsOfCode(value, type.span) ?? []));
        continue;
      }
      const { value: component } = readComponent(files, projectPath(files.dir, loaded?.value.file ?? source));
      needs.push(...needsOfYaml(component));
      bodies.push(component);
    }
  }
  return needs.filter(({ source }) => schemeOf(source).downloaded);
}

/** The versions of a source that the program and its components ask for. All its instances share one binary. */
export function wishesFor(
  source: string,
  program: Program,
  needs: readonly ProviderNeed[],
): { readonly constraint: string | undefined; readonly spans: readonly SourceSpan[] } {
  const declared = Array.from(program.providers.values(), ({ source: written, version }) => ({
    source: written?.text ?? '',
    version: version?.text,
    span: version?.span,
  }));
  const wishes = [...declared, ...needs].filter((one) => one.version && sourceKey(one.source) === sourceKey(source));
  return {
    constraint: [...new Set(wishes.map(({ version }) => version))].join(', ') || undefined,
    spans: wishes.flatMap(({ span }) => span ?? []),
  };
}
