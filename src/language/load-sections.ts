import { error, type Diagnostic } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import type { SourceFile } from '../core/source.js';
import { nearest } from '../core/spelling.js';
import { notText, openFile, type Loaded, type LoadOptions } from './load-file.js';
import { belongsTo, blank, contentLines, type Line } from './yaml/lines.js';
import { parseYaml } from './yaml/parse-yaml.js';

const FIRST_WORD = /^[\s\u200b]*["']?([\w-]+|<<)/;
// A key with this little indentation may be a top-level key that was indented by mistake.
const NEAR_MARGIN = 2;

/** The text with only the top-level sections that `keep` names, and errors for omitted lines that may belong to them. */
function isolate(
  file: SourceFile,
  keys: readonly string[],
  keep: (key: string) => boolean,
): { readonly text: string; readonly lineErrors: Diagnostic[] } {
  const lineErrors: Diagnostic[] = [];
  let text = '';
  let head: Line | undefined;
  let kept = false;
  for (const line of contentLines(file.text)) {
    if (/^(?:---|\.\.\.)\s*(?:#|$)|^%/.test(line.content)) continue;
    const word = FIRST_WORD.exec(line.content)?.[1];
    const isHead = !head || (!belongsTo(line, head) && /^\S/.test(line.content));
    if (isHead) {
      head = line;
      kept = word !== undefined && keep(word);
    }
    if (kept) text += blank(file.text.slice(text.length, line.start)) + file.text.slice(line.start, line.end);
    else if (word === undefined ? isHead && line.content.startsWith('{') : mayBeWanted(line, word, isHead, keys)) {
      lineErrors.push(
        error('yaml-syntax', `${file.path} has mistakes, and this line may be one of its settings`, {
          span: { file, start: line.start + line.indent, end: line.end },
          concealed: file.sensitive,
          hint: 'Run "drystone validate", and correct the mistakes in this file first.',
        }),
      );
    }
  }
  return { text, lineErrors };
}

function mayBeWanted(line: Line, word: string, isHead: boolean, keys: readonly string[]): boolean {
  return isHead ? nearest(word, keys) !== undefined : line.indent <= NEAR_MARGIN && keys.includes(word);
}

/**
 * Loads a file for the sake of some top-level keys. If it has mistakes, the other sections are left out, so that only
 * mistakes that bear on those keys are reported.
 */
export function loadSections(
  files: ProjectFiles,
  path: string,
  keys: readonly string[],
  options?: LoadOptions,
): Loaded {
  const { file, diagnostics: problems } = openFile(files, path, options);
  if (problems.length > 0 && (file.text === '' || file.text.includes('\0'))) {
    return { file, root: undefined, diagnostics: problems };
  }
  const whole = problems.length === 0 ? parseYaml(file) : undefined;
  if (whole?.diagnostics.length === 0) return { file, root: whole.root, diagnostics: [] };

  const isWanted = (key: string): boolean => key === '<<' || keys.includes(key);
  let { text, lineErrors } = isolate(file, keys, isWanted);
  if (text.includes('*')) ({ text, lineErrors } = isolate(file, keys, (key) => isWanted(key) || key.startsWith('x-')));
  const damagedAt = problems.length > 0 ? text.indexOf('\ufffd') : -1;
  if (damagedAt >= 0) return { file, root: undefined, diagnostics: [notText(file, damagedAt)] };
  const { root, diagnostics } = parseYaml(file, text);
  return { file, root, diagnostics: [...diagnostics, ...lineErrors] };
}
