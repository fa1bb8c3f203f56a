// A decision for every row of DeepSeek Harness 0.1.0-rc.8's headless profile. A row that is in neither list
// fails `leash verify --dsh`, so an upgrade cannot slip a tool in.

/** Rows that give the model no tool, by id, each with its plugin's name after `@deepseek-ai/`. */
export const keptRows: Record<string, string> = {
  timer: 'cordis-plugin-timer',
  llm: 'dsh-llm',
  'llm-deepseek': 'dsh-llm-deepseek',
  'llm-pi-ai': 'dsh-llm-pi-ai',
  'llm-retry': 'dsh-llm-retry',
  credentials: 'dsh-credentials-local',
  settings: 'dsh-settings-file',
  session: 'dsh-session',
  'session-title': 'dsh-session-title',
  'session-persistence-jsonl': 'dsh-session-persistence-jsonl',
  'session-projection': 'dsh-session-projection',
  'session-checkpoint-policy': 'dsh-session-checkpoint-policy',
  agent: 'dsh-agent',
  'agent-default-model': 'dsh-agent-default-model',
  'agent-loop': 'dsh-agent-loop',
  'system-prompt': 'dsh-system-prompt',
  tools: 'dsh-tools',
  'timeout-policy': 'dsh-tool-call-timeout-policy',
  'repeat-tool-reminder': 'dsh-repeat-tool-reminder',
  'token-meter': 'dsh-token-meter',
  'compaction-basic': 'dsh-compaction-basic',
  'tool-result-pruner': 'dsh-compaction-tool-result-pruner',
  'sandbox-policy': 'dsh-sandbox-policy',
  approval: 'dsh-user-approval',
  'headless-startup': 'dsh-headless/startup',
  'headless-runner': 'dsh-headless',
};

/** Settings that would otherwise come from the environment. `code` mode in `tools` would let the model run programs. */
export const pinnedConfig: Record<string, Record<string, unknown>> = {
  'sandbox-policy': { mode: 'read-only' },
  approval: { policy: 'ask' },
  tools: { mode: 'native' },
  'agent-loop': { agents: [] },
};

const groupsOff = {
  shell: 'subprocess sandbox bash-sandbox pwsh-sandbox shell-env tool-bash tool-pwsh jobs tool-jobs code-runtime',
  files: 'fs-sandbox fs-observation-policy tool-fs tool-fs-search tool-str-replace-editor attachment-local',
  spilledResults: 'spill-local spill-policy',
  outsideInstructions: 'agent-instructions skill skill-filesystem skill-badge tool-skill',
  subagents:
    'subagent subagent-spawn-in-process subagent-fork-in-process tool-subagent tool-subagent-fork tool-subagent-control tool-subagent-list-agents tool-subagent-report',
  loops: 'workflow-worker-thread tool-workflow tool-ralph goal goal-round-driver tool-goal tool-todo plan-mode',
  network: 'web web-search-deepseek tool-web session-telemetry-otel typert typert-loader typert-gateway',
  interactive: 'commands command-feedback command-goal command-compact user-questions session-query-sqlite',
  // `permission` is the switch that leads from read-only to full access.
  rest: 'permission hmr session-title-llm',
};

export const rowsOff: string[] = Object.values(groupsOff).flatMap((ids) => ids.split(' '));

export const walletRow = { id: 'mcp-leash', name: '@deepseek-ai/dsh-mcp-client' };
