import chalk from 'chalk';
import { diagnose } from '../src/base/diagnose.ts';
import { formatObjection } from '../src/base/refusal.ts';
import { printable } from '../src/base/text.ts';
import { CATALOG, type Catalog } from '../src/operations/catalog.ts';
import { parseCommandLine } from '../src/operations/command-line.ts';
import { type Caller, perform } from '../src/operations/operation.ts';

/** `explain` runs the engine, which itself reads the catalog, so it joins here. */
const COMMANDS: Catalog = { ...CATALOG, explain: () => import('../src/engine/explain.ts') };

function terminalCaller(session: string | undefined): Caller {
  const outside = process.getBuiltinModule('node:tty').isatty(0) ? 'person' : 'script';
  const cancel = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      cancel.abort();
      setTimeout(() => process.exit(130), 3000).unref();
    });
  }
  return {
    cwd: process.cwd(),
    sessionId: session ?? (process.env.CLAUDE_CODE_SESSION_ID || undefined),
    who: process.env.CLAUDECODE ? 'model' : outside,
    colour: chalk.level > 0 && !process.env.NO_COLOR,
    signal: cancel.signal,
    progress: (line) => console.error(printable(line)),
    stdin: () => process.getBuiltinModule('node:stream/consumers').text(process.stdin),
  };
}

async function main(args: string[]): Promise<void> {
  try {
    const request = await parseCommandLine(args, COMMANDS);
    if (typeof request === 'string') return console.log(request.trimEnd());
    const { data, text, failed } = await perform(request.operation, request.input, terminalCaller(request.session));
    if (request.json || text) console.log(request.json ? JSON.stringify(data, null, 2) : text);
    if (failed) process.exitCode = 1;
  } catch (error) {
    const { rule, reason, next } = diagnose(error);
    if (args.includes('--json')) console.log(JSON.stringify({ error: { rule, reason, next } }, null, 2));
    console.error(printable(formatObjection({ rule, reason, next })));
    process.exitCode = 1;
  }
}

void main(process.argv.slice(2));
