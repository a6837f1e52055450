export const DAY_TWO_CODES = {};
