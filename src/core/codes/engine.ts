export const ENGINE_CODES = {};
