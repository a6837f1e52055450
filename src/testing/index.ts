/** `drystone/testing`: what plugin authors test with. Nothing here depends on a test runner. */
export { UNKNOWN } from '../core/value.js';
export { conformanceCases, type ConformanceCase } from './conformance-cases.js';
export type { CaseKind, ChangeSample, Given, Parents, TypeSample } from './conformance-sample.js';
export type { FaultKind, RecordedRequest } from './faulty-sandbox.js';
export { HarnessError } from './harness-error.js';
export { openProvider, type HarnessOptions } from './open-provider.js';
export { renderComponent, type RenderedChild, type RenderedComponent, type RenderOptions } from './render-component.js';
export type { Inputs, ProviderHarness, TestObject } from './provider-harness.js';
