/** What a service manager needs to keep a keeper running. */
export interface Service {
  /** The program and its arguments. */
  command: string[];
  home: string;
  /** Set for a system-wide service, which runs as this user. */
  user?: string;
}

export const launchdLabel = 'leash-wallet.keeper';

/** One word of a unit file, where `%` starts a specifier. */
const unitWord = (word: string): string => `"${word.replace(/[\\"]/g, '\\$&').replaceAll('%', '%%')}"`;

export function systemdUnit({ command, home, user }: Service): string {
  // Only in arguments does `$` start a variable.
  const words = command.map((word, index) => unitWord(index > 0 ? word.replaceAll('$', '$$$$') : word));
  const systemWide = user ? `User=${user}\nProtectSystem=full\nPrivateDevices=yes\n` : '';
  return `[Unit]
Description=Leash wallet keeper
${user ? 'Wants=network-online.target\nAfter=network-online.target\n' : ''}
[Service]
ExecStart=${words.join(' ')}
Environment=${unitWord(`LEASH_HOME=${home}`)}
${systemWide}NoNewPrivileges=yes
UMask=0077
# A core dump would hold the keys.
LimitCORE=0
# A crash brings it back; \`leash lock\` does not.
Restart=on-failure
RestartSec=5

[Install]
WantedBy=${user ? 'multi-user' : 'default'}.target
`;
}

const plistString = (text: string): string =>
  `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;

export function launchdPlist({ command, home, user }: Service): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${plistString(launchdLabel)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(plistString).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key><dict><key>LEASH_HOME</key>${plistString(home)}</dict>
  ${user ? `<key>UserName</key>${plistString(user)}\n  ` : ''}<key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>Umask</key><integer>63</integer>
  <key>HardResourceLimits</key><dict><key>Core</key><integer>0</integer></dict>
</dict>
</plist>
`;
}

export function servesHome(unit: string, home: string): boolean {
  return unit.includes(unitWord(`LEASH_HOME=${home}`)) || unit.includes(plistString(home));
}
