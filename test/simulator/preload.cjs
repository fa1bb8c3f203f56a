// Loaded into the keeper with --require: its clock can jump, its ledger can fail, and it can die around a commit.
const Database = require('libsql');

const faults = JSON.parse(process.env.FAULTS);
process.on('message', (changes) => Object.assign(faults, changes));

const realNow = Date.now;
globalThis.Date = class extends Date {
  constructor(...parts) {
    super(...(parts.length > 0 ? parts : [Date.now()]));
  }
  static now = () => realNow() + faults.clockAheadMs;
};

const { exec } = Database.prototype;
Database.prototype.exec = function (sql) {
  if (sql !== 'COMMIT') return exec.call(this, sql);
  const dies = faults.commitsToLive !== undefined && --faults.commitsToLive <= 0;
  if (dies && !faults.diesAfterCommit) process.kill(process.pid, 'SIGKILL');
  // On the clock that every process shares, so that the simulator knows exactly when the disk was failing.
  if (realNow() < faults.diskFailsUntilMs && Math.random() < faults.diskFailureShare)
    throw Object.assign(new Error('database or disk is full'), { code: 'SQLITE_FULL' });
  const result = exec.call(this, sql);
  if (dies) process.kill(process.pid, 'SIGKILL');
  return result;
};
