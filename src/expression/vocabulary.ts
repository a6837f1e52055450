/** JSONata's own words, which cannot be names. */
export const KEYWORDS: readonly string[] = ['and', 'or', 'in', 'true', 'false', 'null', 'function'];

const FROM_CONFIG = 'Put the time in a config value, and set it with --config.';

/** Functions that would give another plan on each run, or hide what an expression reads, with what to use instead. */
export const REFUSED_FUNCTIONS: ReadonlyMap<string, string> = new Map([
  ['now', FROM_CONFIG],
  ['millis', FROM_CONFIG],
  ['random', 'Use a random:String or random:Password resource, which keeps its value.'],
  ['shuffle', 'Use $sort for a fixed order, or a random:String resource for a value that is kept.'],
  ['eval', 'Write the expression itself, look a key up with brackets, or read data with $fromJson.'],
]);

export const BUILT_IN_FUNCTIONS: ReadonlySet<string> = new Set(
  `sum count max min average string substring substringBefore substringAfter lowercase uppercase length trim pad match
  contains replace split join formatNumber formatBase formatInteger parseInteger number floor ceil round abs sqrt power
  boolean not map zip filter single reduce sift keys lookup append exists spread merge reverse each error assert type
  sort distinct base64encode base64decode encodeUrlComponent encodeUrl decodeUrlComponent decodeUrl toMillis fromMillis
  clone toJson fromJson fromCsv lines sha256 md5 cidrHost cidrSubnet secret`.split(/\s+/),
);

/** Built in for the user, but they need files or YAML, so the scope brings them. */
export const HANDED_IN_FUNCTIONS: readonly string[] = [
  'file',
  'files',
  'fileSha256',
  'fileBase64',
  'archive',
  'template',
  'toYaml',
  'fromYaml',
];

/** True for a name, without its `$`, that means something without any function of the user's. */
export function isBuiltInFunction(name: string): boolean {
  return BUILT_IN_FUNCTIONS.has(name) || REFUSED_FUNCTIONS.has(name) || HANDED_IN_FUNCTIONS.includes(name);
}

/** The names that a user's function cannot take: the refused ones, and those that plans and secrecy rest on. */
export function isReservedFunction(name: string): boolean {
  return REFUSED_FUNCTIONS.has(name) || name === 'exists' || name === 'secret';
}

/** What other languages call our functions, in lower case. */
export const FOREIGN_FUNCTIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    uppercase: 'upper toupper touppercase',
    lowercase: 'lower tolower tolowercase',
    count: 'len size',
    string: 'str tostring',
    number: 'int tonumber parseint float',
    substring: 'substr slice',
    append: 'concat',
    contains: 'includes',
    distinct: 'unique uniq toset',
    toJson: 'jsonencode stringify',
    fromJson: 'jsondecode',
    toYaml: 'yamlencode',
    fromYaml: 'yamldecode',
    fromCsv: 'csvdecode',
    template: 'templatefile',
    file: 'readfile',
    files: 'fileset glob',
    base64encode: 'base64 tobase64',
    trim: 'strip trimspace',
    secret: 'sensitive',
    average: 'avg',
  }).flatMap(([ours, theirs]) => theirs.split(' ').map((name) => [name, ours] as const)),
);
