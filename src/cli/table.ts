import type { Command } from './command.ts';
import { agentCommands } from './commands/agent.ts';
import { chatCommands } from './commands/chat.ts';
import { integrationCommands } from './commands/integrations.ts';
import { ownerCommands } from './commands/owner.ts';
import { sandboxCommands } from './commands/sandbox.ts';
import { shellCommands } from './commands/shell.ts';
import { webCommands } from './commands/web.ts';

/** Every command, in the order of the help. */
export const commands: readonly Command[] = [
  // One line for each file in commands/.
  ...agentCommands,
  ...ownerCommands,
  ...chatCommands,
  ...webCommands,
  ...integrationCommands,
  ...sandboxCommands,
  ...shellCommands(() => commands),
];
