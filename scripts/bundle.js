// Joins the compiled command line into a few files, since Node takes longer to find and link some 400 modules than to
// plan a small stack. The API that programs import stays as the compiler wrote it.
import { copyFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { rolldown } from 'rolldown';

/** Every command loads this, so it is joined in. Other packages load when they are needed. */
const JOINED = ['commander'];

/** Each group is one file, and takes all that its modules import and no earlier group has. */
const GROUPS = {
  start: ['src/cli/main.js'],
  api: ['src/index.js', 'src/cli/commands/preview.js', 'src/cli/commands/up.js', 'stdlib/providers/core/index.js'],
};

export async function bundleCommandLine(dist) {
  const out = resolve(dist, 'cli');
  const groupOf = new Map();
  const plugin = {
    name: 'drystone',
    // A module finds its templates and neighbours from where the compiler put it.
    transform(code, id) {
      const original = JSON.stringify(relative(out, id).split(sep).join('/'));
      return code.includes('import.meta.url')
        ? code.replaceAll('import.meta.url', `new URL(${original}, import.meta.url).href`)
        : null;
    },
    buildEnd() {
      for (const [group, roots] of Object.entries(GROUPS)) {
        const ids = new Set(roots.map((root) => resolve(dist, root)));
        for (const id of ids) for (const imported of this.getModuleInfo(id)?.importedIds ?? []) ids.add(imported);
        for (const id of ids) if (!groupOf.has(id)) groupOf.set(id, group);
      }
    },
  };

  const build = await rolldown({
    input: { main: resolve(dist, GROUPS.start[0]) },
    platform: 'node',
    external: (id) => /^[@a-z]/.test(id) && !/^[a-z]:[\\/]/.test(id) && !JOINED.includes(id),
    plugins: [plugin],
    logLevel: 'silent',
    preserveEntrySignatures: 'allow-extension',
  });
  await build.write({
    dir: out,
    format: 'esm',
    comments: false,
    codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: (id) => groupOf.get(id) }] },
  });
  await build.close();
  for (const name of JOINED) copyFileSync(join('node_modules', name, 'LICENSE'), join(out, `LICENSE-${name}`));
}
