import { type Document, Lexer, LineCounter, parseDocument } from 'yaml';
import { invalid, type LeashError } from '../money/errors.ts';
import { inert } from '../money/text.ts';

export const maxPolicyLength = 262_144;
const maxBracketDepth = 32;

export function policyError(message: string, line?: number): LeashError {
  return invalid('bad-policy', line ? `Policy, line ${line}: ${message}` : message, line ? { line } : undefined);
}

function checkDepth(text: string): void {
  let depth = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (depth > maxBracketDepth) throw policyError(`The policy nests brackets more than ${maxBracketDepth} deep.`);
  }
}

/** The YAML of a policy, with every value as text: another schema would read addresses and amounts as floats. */
export function readDocument(typed: string): { document: Document; lineAt(offset: number): number } {
  if (typed.length > maxPolicyLength) throw policyError(`A policy may have at most ${maxPolicyLength} characters.`);
  if (typed.includes('\0')) throw policyError('The policy is not UTF-8 text. Save it again as UTF-8.');
  // Text copied from a page or a chat comes with its code fence, and with spaces that only look like spaces.
  const text = typed
    .replace(/\r\n?/g, '\n')
    .replace(/^```\w*$/gm, '')
    .replace(/\p{Zs}/gu, ' ');
  checkDepth(text);
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false, lineCounter });
  const [error] = document.errors;
  if (!error) return { document, lineAt };
  const cause = error.code === 'MULTIPLE_DOCS' ? 'a second document starts here; remove the ---' : inert(error.message);
  throw policyError(`this is not valid YAML (${cause}).`, lineAt(error.pos[0]));
}
