// Solidity's standard JSON, from stdin to stdout. Imports come from contracts/ or node_modules/.
import { text } from 'node:stream/consumers';
import solc from 'solc';
import { readText } from './cache.mjs';

const readImport = (path) => ({ contents: readText(path.startsWith('contracts/') ? path : `node_modules/${path}`) });

process.stdout.write(solc.compile(await text(process.stdin), { import: readImport }));
