/** Finds the backup and recovery settings that an update switches off or removes. They are recognised by their names. */
import { valueAt, type Path } from '../../../core/path.js';
import { isList, isMapping, isUnknown, type Mapping, type Value } from '../../../core/value.js';
import type { ReplaceCause } from '../../../plugin/provider-contract.js';
import { viewShape, type Shape } from '../schema/shape.js';
import type { Update } from './shorter-retention.js';

/** This is matched against the end of a setting's path, as in `settings.backup_configuration`. */
const BACKUP =
  /(backup|point_in_time_recovery|pitr|snapshot_policy|soft_delete|(delete|term)_retention|blob_properties\.restore_policy)\w*$/;
/** These names have such a word but keep no copies. They say how a backup is made, locked, restored or deleted. */
const BACKUP_OPTION =
  /source|restore_backup|backup_restore|skip_|final_|copy_tags|^(delete|ignore|advanced)_\w*backup|window|immutable|_properties$|_spec$/;
/** In these names a backup is a second destination for traffic. */
const FAILOVER = /^(primary_backup|backup_geo|s3_backup|enable_geo_fencing)/;
const SWITCHES = ['enabled', 'enable', 'status', 'state', 'mode'];

/** The path without its positions, since the items of a list may move. */
const settingOf = (path: Path): string => path.filter((step) => typeof step === 'string').join('.');

/** A switch is a boolean, or a word such as `ENABLED` or `POINT_IN_TIME_RECOVERY_ENABLED`. */
const isOn = (value: Value | undefined): boolean =>
  value === true || (typeof value === 'string' && /^(\w+_)?enabled$/i.test(value));

function isSwitchedOff(block: Mapping): boolean {
  return SWITCHES.some((name) => {
    const value = block[name];
    if (name.startsWith('enable')) return value === false || value === null || isUnknown(value);
    return typeof value === 'string' && /disabled$/i.test(value);
  });
}

/** The paths of all backup blocks and switches that are on. */
function activeBackups(whole: Shape, view: Value | undefined, path: Path): Path[] {
  const shape = viewShape(whole);
  if (isList(view) && 'item' in shape) {
    return view.flatMap((item, index) => activeBackups(shape.item, item, [...path, index]));
  }
  const name = path.findLast((step) => typeof step === 'string') ?? '';
  const isBackup = BACKUP.test(settingOf(path)) && !BACKUP_OPTION.test(name) && !FAILOVER.test(name);
  if (shape.kind !== 'object' || !isMapping(view)) return isBackup && isOn(view) ? [path] : [];
  if (isBackup && isSwitchedOff(view)) return [];

  const inner = [...shape.fields].flatMap(([key, field]) =>
    field.settable ? activeBackups(field.shape, view[key], [...path, key]) : [],
  );
  return isBackup ? [path, ...inner] : inner;
}

function isUnknownAt(view: Value, path: Path): boolean {
  const outer = path.map((_, index) => path.slice(0, index + 1));
  const switches = SWITCHES.map((name) => [...path, name]);
  return [...outer, ...switches].some((each) => isUnknown(valueAt(view, each)));
}

export function disabledBackups({ shape, before, after, config }: Update): ReplaceCause[] {
  const had = activeBackups(shape, before, []);
  const has = activeBackups(shape, after, []);
  const count = (paths: readonly Path[], path: Path): number =>
    paths.filter((each) => settingOf(each) === settingOf(path)).length;
  const lost = had.filter(
    (path) => count(has, path) < count(had, path) && !has.some((each) => each.join() === path.join()),
  );
  const outermost = lost.filter((path) => !lost.some((outer) => path.join().startsWith(`${outer.join()},`)));

  return outermost.flatMap((path) => {
    if (!isUnknownAt(after, path))
      return { path, reason: 'is switched off, so the backups that it keeps can be deleted' };
    // A value that only the provider has yet to work out is not a change by the program.
    return isUnknownAt(config, path) ? { path, reason: 'is not known yet, and may delete backups' } : [];
  });
}
