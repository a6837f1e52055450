/** The digits of a decimal number, without its sign, point, exponent and outer zeros. */
function significantDigits(decimal: string): string {
  const digits = decimal.replace(/e.*|\D/gi, '');
  return /[1-9](?:\d*[1-9])?/.exec(digits)?.[0] ?? '';
}

/** True if the number that JavaScript makes of this text has other digits. Zeros, as in `1.10`, do not count. */
export function losesDigits(written: string): boolean {
  const number = Number(written);
  if (!Number.isFinite(number)) return false;
  if (/^0[box]/i.test(written)) return !Number.isSafeInteger(number);
  return significantDigits(written) !== significantDigits(String(number));
}
