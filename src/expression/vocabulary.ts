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
  clone toJson fromJson fromCsv lines sha256 sha1 md5 cidrHost cidrSubnet secret`.split(/\s+/),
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

/** Functions of other languages, in lower case, whose work an operator does here. */
export const OPERATOR_FUNCTIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'if iif ifs': "Write a choice as condition ? 'this' : 'that', and put YAML's quotes around the whole value.",
    'concat concatenate': "Join text with &, as in name & '-logs', and lists with $append(a, b).",
    'format sprintf sub': 'Write the text with the values in it, as in ${project}-${stack}-logs.',
    'coalesce try default ifnull iferror': "Give a fallback with ??, as in config.owner ?? 'nobody'.",
    range: 'Write a range of numbers as [1..3].',
    'element index': 'Pick an item by its position, as in names[0].',
    'eq equals': "Compare with =, as in stack = 'prod'.",
    'startswith endswith': 'Write $contains(name, /^start/) or $contains(name, /end$/).',
    'getenv env':
      'An expression cannot read the environment. Declare the value under "config:", and write config.NAME.',
    'today timestamp date': FROM_CONFIG,
    'ref getatt': 'Write the name and the field, as in bucket.arn.',
  }).flatMap(([theirs, hint]) => theirs.split(' ').map((name) => [name, hint] as const)),
);

/** What other languages call our functions, in lower case. */
export const FOREIGN_FUNCTIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    uppercase: 'upper toupper touppercase',
    lowercase: 'lower tolower tolowercase',
    count: 'len size',
    string: 'str tostring',
    number: 'int tonumber parseint float',
    substring: 'substr slice left mid',
    replace: 'substitute replaceall',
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
