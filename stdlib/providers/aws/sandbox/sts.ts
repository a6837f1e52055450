import type { SandboxResponse } from '../../../../src/plugin/index.js';
import { partitionOf } from '../arn.js';
import { ACCOUNT, bodyText, Refusal, type Call } from './call.js';
import { xmlReply } from './xml.js';

export function serveSts(call: Call): SandboxResponse {
  const action = new URLSearchParams(bodyText(call)).get('Action');
  if (action !== 'GetCallerIdentity') {
    throw new Refusal('InvalidAction', `The sandbox does not emulate the operation "${action}"`);
  }
  const Arn = `arn:${partitionOf(call.region).name}:iam::${ACCOUNT}:user/sandbox`;
  return xmlReply('GetCallerIdentityResponse', {
    GetCallerIdentityResult: { Arn, UserId: 'SANDBOX', Account: ACCOUNT },
  });
}

export function stsRefusal({ code, message, status }: Refusal): SandboxResponse {
  return xmlReply('ErrorResponse', { Error: { Type: 'Sender', Code: code, Message: message } }, status);
}
