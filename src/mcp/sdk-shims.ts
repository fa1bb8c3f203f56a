// The build puts this in place of the MCP SDK's platform shims. Their JSON Schema validator is a third of the
// bundle and only checks answers to elicitation, which this server never asks for.
export { default as process } from 'node:process';

export class DefaultJsonSchemaValidator {}
