// Loaded into an executable with `--require`. A step is any call that changes the disk or starts a program.
// TRIP_AT is the step at which the process is killed; a write that it hits is left half done. At a normal exit, the
// number of steps goes to the file TRIP_COUNT.
const fs = require('node:fs');
const childProcess = require('node:child_process');

const { TRIP_AT, TRIP_COUNT } = process.env;
const { writeFileSync } = fs;
let steps = 0;

function watch(module, name) {
  const real = module[name];
  module[name] = (...args) => {
    if (++steps !== Number(TRIP_AT)) return real(...args);
    if (name === 'writeFileSync') real(args[0], args[1].slice(0, args[1].length >> 1), args[2]);
    return process.kill(process.pid, 'SIGKILL');
  };
}

for (const name of ['writeFileSync', 'renameSync', 'rmSync', 'unlinkSync', 'mkdtempSync', 'rmdir']) watch(fs, name);
watch(childProcess, 'spawnSync');
if (TRIP_COUNT) process.on('exit', () => writeFileSync(TRIP_COUNT, String(steps)));
