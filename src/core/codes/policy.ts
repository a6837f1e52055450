export const POLICY_CODES = {};
