export { type Connected, connectClient, serverName } from './connect.ts';
export { checkHarnessProfile } from './harness-check.ts';
