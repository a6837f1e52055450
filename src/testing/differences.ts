import { formatPath, type Path } from '../core/path.js';
import { display, fieldOf, isList, isMapping, keysOf, reveal, UNKNOWN, type Value } from '../core/value.js';

/** Each place where `actual` differs from a known part of `expected`, in words. */
export function differences(expected: Value | undefined, actual: Value | undefined, path: Path = []): string[] {
  const [wanted, got] = [expected && reveal(expected), actual && reveal(actual)];
  if (wanted === UNKNOWN || wanted === got) return [];
  if (isList(wanted) && isList(got) && wanted.length === got.length) {
    return wanted.flatMap((item, index) => differences(item, got[index], [...path, index]));
  }
  if (isMapping(wanted) && isMapping(got)) {
    const keys = new Set([...keysOf(wanted), ...keysOf(got)]);
    return [...keys].flatMap((key) => differences(fieldOf(wanted, key), fieldOf(got, key), [...path, key]));
  }
  const show = (value: Value | undefined): string => (value === undefined ? 'nothing' : JSON.stringify(display(value)));
  return [`${formatPath(path)} should be ${show(wanted)}, and is ${show(got)}`];
}
