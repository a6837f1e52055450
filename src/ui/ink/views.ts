export { choiceView } from './choice-view.js';
export { progressView } from './progress-view.js';
export { reviewView } from './review-view.js';
export { watchView, type WatchCommand } from './watch-view.js';
export type { Keyboard } from './keyboard.js';
export { fullScreenRenderer, inlineRenderer, type Renderer } from './renderers.js';
