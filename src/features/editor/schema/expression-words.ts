/** What each function and name of an expression means. A test holds these to the ones that src/expression knows. */

export interface ExpressionWord {
  /** How it is written, such as `$join(list, separator?)`. An argument with a question mark may be left out. */
  readonly usage: string;
  readonly description: string;
  /** An expression that uses it. */
  readonly example: string;
}

type Row = readonly [usage: string, description: string, example: string];

function byName(rows: readonly Row[]): ReadonlyMap<string, ExpressionWord> {
  return new Map(
    rows.map(([usage, description, example]) => [/\w+/.exec(usage)?.[0] ?? usage, { usage, description, example }]),
  );
}

export const NAMES = byName([
  ['config.NAME', 'A config value of the stack.', 'config.region'],
  ['stack', "The stack's name.", "stack = 'prod'"],
  ['project', "The project's name.", "project & '-logs'"],
  ['each.key, each.value', 'The current item of a forEach loop: its key, and its value.', 'each.key'],
  ['inputs.NAME', 'Inside a component: a property that it was given.', 'inputs.size'],
  ['component', 'Inside a component: its place in the program.', 'component.name'],
]);

/** By name, without the `$`. */
export const FUNCTIONS = byName([
  ['$string(value)', 'The value as text.', '$string(8080)'],
  ['$length(text)', 'The number of characters in the text. For a list, use $count.', "$length('shop')"],
  ['$lowercase(text)', 'The text in lower case.', "$lowercase('Shop')"],
  ['$uppercase(text)', 'The text in upper case.', "$uppercase('shop')"],
  ['$trim(text)', 'The text without spaces around it, and with one space between its words.', "$trim(' my  shop ')"],
  ['$pad(text, width, character?)', 'The text, filled up to a width. A negative width fills on the left.', "$pad('7', -3, '0')"],
  ['$substring(text, start, length?)', 'A part of the text. The first character is at 0.', "$substring('eu-west-1', 0, 2)"],
  ['$substringBefore(text, part)', 'The text before the first place where it has this part.', "$substringBefore('a@b', '@')"],
  ['$substringAfter(text, part)', 'The text after the first place where it has this part.', "$substringAfter('a@b', '@')"],
  ['$contains(text, part)', 'Whether the text has this part, or matches a regular expression. For a list, use "in".', "$contains('eu-west-1', 'west')"],
  ['$match(text, pattern, limit?)', 'The matches of a regular expression, each with match, index and groups.', "$match('v12', /[0-9]+/)"],
  ['$replace(text, old, new, limit?)', 'The text with each "old" replaced. That may be a regular expression.', "$replace('my shop', ' ', '-')"],
  ['$split(text, separator, limit?)', 'The list of the parts between the separators.', "$split('a,b', ',')"],
  ['$join(list, separator?)', 'One text made from a list of texts.', "$join(['a', 'b'], ',')"],
  ['$lines(text)', 'The lines of the text, without the empty ones and without spaces around them.', "$lines($file('teams.txt'))"],

  ['$number(value)', 'The number that a text holds.', "$number('42')"],
  ['$sum(list)', 'The total of a list of numbers.', '$sum([1, 2, 3])'],
  ['$min(list)', 'The smallest of a list of numbers.', '$min([4, 2])'],
  ['$max(list)', 'The largest of a list of numbers.', '$max([4, 2])'],
  ['$average(list)', 'The mean of a list of numbers.', '$average([4, 2])'],
  ['$round(number, digits?)', 'The number, rounded. A half goes to the even neighbour.', '$round(2.567, 1)'],
  ['$floor(number)', 'The number, rounded down.', '$floor(2.7)'],
  ['$ceil(number)', 'The number, rounded up.', '$ceil(2.1)'],
  ['$abs(number)', 'The number without its sign.', '$abs(-3)'],
  ['$sqrt(number)', 'The square root.', '$sqrt(16)'],
  ['$power(base, exponent)', 'The base raised to a power.', '$power(2, 10)'],
  ['$formatNumber(number, picture)', 'The number as text, laid out like the picture.', "$formatNumber(1234.5, '#,##0.00')"],
  ['$formatInteger(number, picture)', 'A whole number as text, laid out like the picture.', "$formatInteger(7, '000')"],
  ['$parseInteger(text, picture)', 'The whole number in a text that is laid out like the picture.', "$parseInteger('007', '000')"],
  ['$formatBase(number, base)', 'The number as text in another base, from 2 to 36.', '$formatBase(255, 16)'],

  ['$count(list)', 'The number of items in a list, or of keys in a mapping.', "$count(['a', 'b'])"],
  ['$append(first, second)', 'Two lists as one.', "$append(['a'], ['b'])"],
  ['$sort(list, function?)', 'The list in order. The function says whether its first item belongs after its second.', "$sort(['b', 'a'])"],
  ['$reverse(list)', 'The list from its last item to its first.', '$reverse([1, 2])'],
  ['$distinct(list)', 'The list without repeated items.', '$distinct([1, 1, 2])'],
  ['$zip(first, second)', 'A list of pairs, with one item from each list.', "$zip(['a', 'b'], [1, 2])"],
  ['$map(list, function)', 'A list of what the function gives for each item.', '$map([1, 2], function($n) { $n * 2 })'],
  ['$filter(list, function)', 'The items for which the function gives true.', '$filter([1, 2, 3], function($n) { $n > 1 })'],
  ['$single(list, function)', 'The one item for which the function gives true. None, or several, is an error.', '$single([1, 2], function($n) { $n > 1 })'],
  ['$reduce(list, function, start?)', 'One value, made by combining each item with the result so far.', '$reduce([2, 3], function($a, $b) { $a * $b })'],

  ['$keys(mapping)', 'The list of its keys.', "$keys({'a': 1, 'b': 2})"],
  ['$lookup(mapping, key)', 'The value of one key.', "$lookup({'dev': 1, 'prod': 3}, 'dev')"],
  ['$merge(list)', 'One mapping made from a list of mappings. A later key wins.', "$merge([{'a': 1}, {'b': 2}])"],
  ['$spread(mapping)', 'A list with a mapping for each key.', "$spread({'a': 1, 'b': 2})"],
  ['$each(mapping, function)', 'A list of what the function gives for each value and key.', "$each({'a': 'x'}, function($value, $key) { $key & $value })"],
  ['$sift(mapping, function)', 'The mapping with only the values for which the function gives true.', "$sift({'a': 1, 'b': 2}, function($n) { $n > 1 })"],
  ['$clone(value)', 'A copy of a list or a mapping.', "$clone({'a': 1})"],

  ['$not(condition)', 'True if the condition is false.', '$not(1 > 2)'],
  ['$boolean(value)', 'The value as true or false. Zero and what is empty are false.', '$boolean(0)'],
  ['$exists(value)', 'Whether there is a value. One that is left out, switched off or null gives false.', '$exists(null)'],
  ['$type(value)', 'The kind of value: string, number, boolean, array, object, function or null.', '$type(5)'],
  ['$assert(condition, message)', 'Stops with your message unless the condition is true.', "($assert(2 > 1, 'too small'); 2)"],
  ['$error(message)', 'Stops with your message.', "2 > 1 ? 2 : $error('too small')"],
  ['$secret(value)', 'The value, marked as secret, so that it is stored encrypted and never shown.', "$secret($file('token.txt'))"],

  ['$toJson(value, indent?)', 'The value as JSON text. With true, it is indented.', "$toJson({'port': 80})"],
  ['$fromJson(text)', 'The value that a JSON text holds.', "$fromJson('[1, 2]')"],
  ['$toYaml(value)', 'The value as YAML text.', "$toYaml({'port': 80})"],
  ['$fromYaml(text, options?)', 'The value that a YAML text holds. Several documents give a list.', "$fromYaml($file('app.yaml'))"],
  ['$fromCsv(text, options?)', 'A mapping for each row of a spreadsheet, with the names in its header.', "$fromCsv($file('teams.csv'))"],
  ['$base64encode(text)', 'The text as Base64.', "$base64encode('shop')"],
  ['$base64decode(text)', 'The text that Base64 holds.', "$base64decode('c2hvcA==')"],
  ['$encodeUrl(text)', 'A whole URL, with the characters that it cannot hold escaped.', "$encodeUrl('https://example.com/a b')"],
  ['$decodeUrl(text)', 'A whole URL without its escapes.', "$decodeUrl('https://example.com/a%20b')"],
  ['$encodeUrlComponent(text)', 'The text, escaped for use as one part of a URL.', "$encodeUrlComponent('a&b')"],
  ['$decodeUrlComponent(text)', 'One part of a URL without its escapes.', "$decodeUrlComponent('a%26b')"],
  ['$sha256(text)', 'The SHA-256 checksum of the text, in hexadecimal.', "$sha256('shop')"],
  ['$sha1(text)', 'The SHA-1 checksum of the text, in hexadecimal.', "$sha1('shop')"],
  ['$md5(text)', 'The MD5 checksum of the text, in hexadecimal.', "$md5('shop')"],
  ['$toMillis(time, picture?)', 'A time as milliseconds since 1970. One without a zone is read as UTC.', "$toMillis('2026-01-02T00:00:00Z')"],
  ['$fromMillis(milliseconds, picture?, zone?)', 'Milliseconds since 1970 as a time in text.', '$fromMillis(0)'],
  ['$cidrSubnet(network, newBits, index)', 'One subnet of an IPv4 or IPv6 network.', "$cidrSubnet('10.0.0.0/16', 8, 2)"],
  ['$cidrHost(network, index)', 'One address in a network. -1 gives the last.', "$cidrHost('10.0.2.0/24', 5)"],

  ['$file(path)', "The text of a file. The path starts at the project's folder.", "$file('teams.txt')"],
  ['$files(pattern)', 'The sorted paths of the files that match.', "$files('site/**')"],
  ['$fileBase64(path)', 'The bytes of any file, as Base64.', "$fileBase64('site/logo.png')"],
  ['$fileSha256(path, encoding?)', "The checksum of any file, in hexadecimal, or with 'base64' as Base64.", "$fileSha256('site/logo.png')"],
  ['$archive(folder, options?)', 'The path of a zip file of that folder.', "$archive('site')"],
  ['$template(path, values)', 'The text of a file, with its ${...} filled in from the values.', "$template('start.sh', {'port': 8080})"],
]);
