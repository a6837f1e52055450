// Joins the compiled command line into a few files, since Node takes longer to find and link some 400 modules than to
// plan a small stack. The API that programs import stays as the compiler wrote it.
import { copyFileSync, readdirSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { rolldown } from 'rolldown';
import { asFunction } from './as-function.js';
import { precompile } from './precompile.js';

/** Packages that are joined in: they are on a common path, or exist only as ES modules. Others load when needed. */
const JOINED = /^(commander|chokidar|readdirp|mime|semver|protobufjs|@protobufjs|@msgpack)(\/|$)/;
/** Packages that the source requires on first need. Each becomes a file of its own. */
const LIBRARIES = ['ajv', 'jsonata', 'yaml'];
/** Ink can only be imported, so the views that use it stay ES modules. */
const VIEWS = 'src/ui/ink/views.js';

/** Each group is one file, and takes all that its modules import and no earlier group has. */
const GROUPS = {
  start: ['src/cli/main.js'],
  api: [
    'src/index.js',
    'src/cli/carry-out.js',
    'src/cli/divert-stdout.js',
    'src/cli/commands/preview.js',
    'src/cli/commands/up.js',
    'stdlib/providers/core/index.js',
  ],
};

const isPackage = (id) => /^[@a-z]/.test(id) && !/^[a-z]:[\\/]/.test(id);

function ownSource(dist, out, groupOf) {
  const fromOut = (path) => relative(out, path).split(sep).join('/');
  return {
    name: 'drystone',
    resolveId(id, importer) {
      if (LIBRARIES.some((name) => id === `./${name}.cjs`)) return { id, external: true };
      if (importer && resolve(importer, '..', id) === resolve(dist, VIEWS)) {
        return { id: fromOut(resolve(dist, VIEWS)), external: true };
      }
      return null;
    },
    transform(code, id) {
      // Commander needs this only for commands that are programs of their own, and it takes a tenth of `--help` to load.
      if (/commander.lib.command\.js$/.test(id)) return code.replace("require('node:child_process')", 'undefined');
      for (const name of LIBRARIES) {
        code = code.replaceAll(`createRequire(import.meta.url)('${name}')`, `require('./${name}.cjs')`);
      }
      // A module finds its templates and neighbours from where the compiler put it.
      return code.replaceAll('import.meta.url', `__urlOf(${JSON.stringify(fromOut(id))})`);
    },
    buildEnd() {
      for (const [group, roots] of Object.entries(GROUPS)) {
        const ids = new Set(roots.map((root) => resolve(dist, root)));
        for (const id of ids) for (const imported of this.getModuleInfo(id)?.importedIds ?? []) ids.add(imported);
        for (const id of ids) if (!groupOf.has(id)) groupOf.set(id, group);
      }
    },
  };
}

function copyLicences(chunks, out) {
  const ids = chunks.flatMap((chunk) => chunk.moduleIds);
  const folders = ids.flatMap((id) => /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id) ?? []);
  for (const folder of new Set(folders)) {
    const name = folder.replace(/^.*node_modules[\\/]@?/, '').replace(/[\\/]/, '-');
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    copyFileSync(join(folder, licence), join(out, `LICENSE-${name}`));
  }
}

export async function bundleCommandLine(dist) {
  const out = resolve(dist, 'cli');
  async function write(input, output) {
    const build = await rolldown({ platform: 'node', logLevel: 'silent', ...input });
    const names = { entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' };
    // Minifying would take a file that is one function for dead code.
    const written = await build.write({ dir: out, format: 'cjs', comments: false, minify: false, ...names, ...output });
    copyLicences(written.output, out);
    await build.close();
  }

  const groupOf = new Map();
  await write(
    {
      input: { main: resolve(dist, GROUPS.start[0]) },
      external: (id) => isPackage(id) && !JOINED.test(id),
      plugins: [ownSource(dist, out, groupOf), asFunction],
      preserveEntrySignatures: 'allow-extension',
    },
    { codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: (id) => groupOf.get(id) }] } },
  );
  for (const name of LIBRARIES) {
    await write({ input: { [name]: fileURLToPath(import.meta.resolve(name)) }, plugins: [asFunction] });
  }
  await write({ input: resolve(dist, 'src/cli/load-joined.js') });
  precompile(out);
}
