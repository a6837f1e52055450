/** Finds the program's own line, and the cause, in what a language prints. */
import { existsSync, readFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { error, type Diagnostic } from '../../../core/diagnostic.js';
import type { SourceSpan } from '../../../core/source.js';
import { decodeText } from '../../../core/text.js';
import { spanInFile } from '../../../plugin/guard-call.js';
import { realPathOf } from '../../../plugin/real-path.js';
import { configNameFor } from '../../../pulumi/config-keys.js';
import type { Setting } from '../project.js';

const LIBRARY = /node_modules|site-packages|dist-packages|@v\d|\bnode:|<string>|<frozen |[/\\]lib[/\\]python\d/;
const PYTHON_FRAME = /File "(.+?)", line (\d+)/g;
const FRAME = /(?:^[ \t]*(?:at (?:async )?)?|\()([^()\n]+?\.(?:[cm]?[jt]sx?|go))[:(](\d+)/gm;
const CAUSE = /^(?:[\w.]*(?:Error|Exception|Exit)\b|panic: |\S+\.go:\d+|\S+\(\d+,\d+\): error)/;
const PREAMBLE =
  /failed with an unhandled exception:$|^an unhandled error occurred|^\d+ errors? occurred:|^#|^Traceback /;
const ASKS_FOR_CONFIG = /please set a value using the command `pulumi config set (?:--secret )?(\S+).*/;
const MOST_LINES = 15;

/** Go may name a file by its module's path. */
function inModule(dir: string, path: string): string {
  const manifest = join(dir, 'go.mod');
  const text = path.endsWith('.go') && existsSync(manifest) ? decodeText(readFileSync(manifest)).text : '';
  const module = /^module\s+(\S+)/m.exec(text)?.[1];
  const [, inside] = module ? path.split(`${module}/`) : [];
  return inside !== undefined && !existsSync(resolve(dir, path)) ? inside : path;
}

/** The first of these places that is in the program's own code. */
export function ownLine({ project, request }: Setting, places: Iterable<{ uri: string; line: number }>): SourceSpan {
  const [root, dir] = [realPathOf(project.root), realPathOf(project.dir)];
  for (const { uri, line } of places) {
    const path = uri.startsWith('file:///') ? fileURLToPath(uri) : uri.replace(/^file:\/\//, '');
    const file = realPathOf(dir, inModule(dir, path));
    const isOwn = [root, dir].some((folder) => file.startsWith(folder + sep) && !LIBRARY.test(relative(folder, file)));
    const span = isOwn ? spanInFile(file, { line }, realPathOf(request.files.dir)) : undefined;
    if (span) return span;
  }
  return project.span;
}

export function describeFailure(setting: Setting, what: string, output: string, status: string): Diagnostic {
  const text = setting.host.redactor.redact(stripVTControlCharacters(output));
  const isPython = text.includes('Traceback (most recent call last)');
  const frames = Array.from(text.matchAll(isPython ? PYTHON_FRAME : FRAME), ([, uri = '', line]) => ({
    uri,
    line: Number(line),
  }));
  // A frame of Python takes several lines, and the span shows the one that matters.
  const lines = text
    .split(/\r?\n/)
    .filter((line) => line.trim() && !PREAMBLE.test(line) && !(isPython ? /^\s/ : /^\s+at /).test(line))
    .map((line) => line.trim().replace(/^\* /, ''));
  const cause =
    (isPython ? lines.findLast((line) => CAUSE.test(line)) : lines.find((line) => CAUSE.test(line))) ?? lines[0];
  const lacksSdk = cause?.endsWith("No module named 'pulumi'");
  const rest = lines
    .filter((line) => line !== cause)
    .slice(-MOST_LINES)
    .join('\n');
  const hint = lacksSdk
    ? "Install the program's packages: python3 -m venv .venv && .venv/bin/pip install -r requirements.txt"
    : rest.replace(ASKS_FOR_CONFIG, (_, key: string) => {
        const name = configNameFor(key, setting.project.name);
        return `Declare ${name} under "config" in drystone.yaml, and run: drystone config set ${name} VALUE`;
      });
  return error('program-failed', `${what} failed: ${cause ?? status}`, {
    hint: hint || undefined,
    span: ownLine(setting, isPython ? frames.reverse() : frames),
  });
}
