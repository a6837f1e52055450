/** Providers name types and fields by convention, so related ones share words. */

const STEM_LENGTH = 6;

/** A stem is equal for `policy` and `policies`, and for `accelerate` and `acceleration`. */
function stemOf(word: string): string {
  return word
    .replace(/ies$/, 'y')
    .replace(/(?<![su])s$/, '')
    .slice(0, STEM_LENGTH);
}

/** Words that say what sort of thing a type or a field is, and not what it is about. */
const FILLERS = new Set(
  wordsOf('id_arn_name_url_inline_resource_configuration_rule_setting_status_v1_v2_attachment_association_exclusive'),
);

/** The stems of all words in a name. */
export function wordsOf(name: string): string[] {
  return name.split('_').map(stemOf);
}

/** The stems of the words that say what a name is about. */
export function keywordsOf(name: string): string[] {
  return wordsOf(name).filter((word) => !FILLERS.has(word));
}
