/** Reads the types, functions and properties of one of Pulumi's SDKs from its npm package. None of its code is run. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Json } from '../../src/core/value.js';
import { shortToken } from '../../src/pulumi/names/read-table.js';
import { installedOnce } from '../../test/support/conda.js';

export interface SdkProperty {
  readonly isList: boolean;
  readonly isText: boolean;
  readonly optional: boolean;
  readonly asset: boolean;
  /** The objects that it may hold: as an input, as an output, and as each form of a union. */
  readonly objects: () => SdkObject[];
}

export type SdkObject = ReadonlyMap<string, SdkProperty>;

export interface SdkType {
  readonly token: string;
  readonly kind: 'resource' | 'lookup';
  readonly inputs: SdkObject;
  readonly outputs: SdkObject;
  /** The values that the SDK fills in for inputs that are left out. */
  readonly defaults: ReadonlyMap<string, Json>;
}

export function sdkFolder(spec: string): Promise<string> {
  return installedOnce('pulumi-sdk', spec, async (folder) => {
    mkdirSync(folder);
    const file = execFileSync('npm', ['pack', '--silent', `@pulumi/${spec}`], { cwd: folder, encoding: 'utf8' }).trim();
    execFileSync('tar', ['xzf', file, '--strip-components', '1', '--exclude', '*.map'], { cwd: folder });
    rmSync(join(folder, file));
  });
}

/** The members of each interface and class in a declaration file, as text, by the name within its namespaces. */
function bodiesIn(text: string): Map<string, Map<string, string>> {
  const bodies = new Map<string, Map<string, string>>();
  const open: { name: string; indent: string; members: Map<string, string> }[] = [];
  const code = text
    .replaceAll(/^ *\/\*\*\n(?: *\*(?!\/).*\n)* *\*\/\n/gm, '')
    .replaceAll(/\{\n *(\[key: .*);\n *\}/g, '{$1}');
  for (const line of code.split('\n')) {
    const [, indent = '', name] = /^( *)(?:export |declare )*(?:namespace|interface|class) (\w+).*\{$/.exec(line) ?? [];
    const top = open.at(-1);
    if (name) {
      open.push({ name, indent, members: new Map() });
      bodies.set(open.map((one) => one.name).join('.'), open.at(-1)?.members ?? new Map());
    } else if (top && line === `${top.indent}}`) open.pop();
    else {
      const [, key, rest] = /^ *(?:readonly )?"?([\w$.-]+)"?(\??: .*)$/.exec(line) ?? [];
      if (key && rest) top?.members.set(key, rest);
    }
  }
  return bodies;
}

export function readSdk(folder: string): SdkType[] {
  const read = (path: string): string => readFileSync(join(folder, path), 'utf8');
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((path) => path.replaceAll('\\', '/'))
    .toSorted();
  const sides = new Map(
    ['input', 'output'].map((side) => [
      side,
      files.includes(`types/${side}.d.ts`) ? bodiesIn(read(`types/${side}.d.ts`)) : undefined,
    ]),
  );
  const objects = new Map<unknown, SdkObject>();

  function objectOf(members: ReadonlyMap<string, string> = new Map()): SdkObject {
    const property = (text: string): SdkProperty => ({
      isList: /\[\](?: \| undefined|>)*;$/.test(text),
      isText: /^\??: (?:pulumi\.Input<)?string(?: \| undefined)?>?;$/.test(text),
      optional: text.startsWith('?') || text.endsWith('| undefined>;'),
      asset: text.includes('pulumi.asset.'),
      objects: () =>
        [...text.matchAll(/\b(input|output)s\.([\w.]+)/g)].flatMap(([, side = '', name = '']) => {
          const body = sides.get(side)?.get(name);
          return body ? [objectOf(body)] : [];
        }),
    });
    if (!objects.has(members))
      objects.set(members, new Map([...members].map(([name, text]) => [name, property(text)])));
    return objects.get(members) as SdkObject;
  }

  return files.flatMap((path): SdkType[] => {
    if (!path.endsWith('.js') || path.startsWith('types/') || path.endsWith('/index.js')) return [];
    const code = read(path);
    const resource = /__pulumiType = '(.+)'/.exec(code)?.[1];
    const token =
      path === 'provider.js' ? 'pulumi:index:Provider' : (resource ?? /runtime\.invoke\("(.+?)"/.exec(code)?.[1]);
    if (!token || /Mixins/.test(path) || code.includes('extends pulumi.ComponentResource')) return [];
    const declarations = read(path.replace(/js$/, 'd.ts'));
    const bodies = [...bodiesIn(declarations)].filter(([name]) => !name.includes('.'));
    const body = (test: (name: string) => boolean): SdkObject => objectOf(bodies.find(([name]) => test(name))?.[1]);
    const defaults = code.matchAll(
      /resourceInputs\["(\w+)"\] = .*\) (?:\?\?|!== void 0 \? _\w+ :) (".*"|true|false|\d+);/g,
    );
    return [
      {
        token: shortToken(token),
        kind: resource ? 'resource' : 'lookup',
        inputs: body(
          (name) =>
            name.endsWith('Args') &&
            (Boolean(resource) ||
              !bodies.some(([other]) => other === name.replace(/OutputArgs$/, 'Args') && other !== name)),
        ),
        outputs: resource ? body(() => true) : body((name) => name.endsWith('Result')),
        defaults: new Map([...defaults].map(([, name = '', value = '']) => [name, JSON.parse(value) as Json])),
      },
    ];
  });
}
