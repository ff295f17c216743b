import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setImmediate as otherWork } from 'node:timers/promises';
import { listFolder, readText, replaceFile } from '../base/files.ts';
import { stateDir } from '../base/home.ts';
import { isRunning } from '../base/is-running.ts';

// Where hooks/launch.sh hands an event to the resident child, with shell built-ins alone. It takes a free slot by making
// its file, writes its process id and the event there, and signals. It then sleeps on the slot's named pipe until the
// receipt is there. Only the child holds that pipe open, so its death wakes the launcher too.
// The pipes carry no content, and lie in the temporary folder, where no backup of the home trips over them.

const SLOTS = 32;
const BELLS_PREFIX = 'agent-swarm-bells-';
/** A launcher that has its receipt is gone within this time, as a rule. */
const LEAVING_MS = 25;
/** The receipt that sends the launcher to the executable. */
const DECLINED = '-';

/** The hook's output for its input, or `undefined` to leave the event to the executable. */
export type Clerk = (input: string) => Promise<string | undefined>;

export class Desk {
  readonly #folder: string;
  readonly #clerk: Clerk;
  readonly #bells = new Map<string, number>();
  readonly #taken = new Set<string>();
  readonly #serving = new Set<Promise<void>>();
  #isOpen = true;

  /** The client's process id is part of the name, so a client started from this one's Bash finds no desk. */
  constructor(sessionId: string, clientPid: string, clerk: Clerk) {
    this.#folder = stateDir('desks', `${clientPid}-${sessionId}`);
    this.#clerk = clerk;
    for (const name of listFolder(stateDir('desks'))) {
      const folder = stateDir('desks', name);
      const { pid } = signOn(folder);
      if (folder === this.#folder || (pid && !isRunning(pid))) clear(folder);
    }
    const bells = mkdtempSync(join(tmpdir(), BELLS_PREFIX));
    try {
      const slots = Array.from({ length: SLOTS }, (_, slot) => String(slot));
      execFileSync('mkfifo', ['-m', '600', ...slots], { cwd: bells, stdio: 'ignore' });
      for (const slot of slots) {
        this.#bells.set(slot, openSync(join(bells, slot), constants.O_RDWR | constants.O_NONBLOCK));
      }
      // A process that has reused this id ignores SIGURG, where most signals would end it.
      process.on('SIGURG', () => this.look());
      replaceFile(join(this.#folder, 'sign'), `${process.pid} ${bells}\n`, { durable: false });
    } catch (error) {
      rmSync(bells, { recursive: true, force: true });
      throw error;
    }
  }

  /** Serves whoever waits. Signals that come together count as one, so it goes by the files. */
  async look(): Promise<void> {
    for (const slot of listFolder(this.#folder)) {
      if (!this.#isOpen || !this.#bells.has(slot) || this.#taken.has(slot)) continue;
      const request = readText(join(this.#folder, slot)) ?? '';
      const launcher = Number.parseInt(request, 10);
      if (!launcher || (!request.endsWith('\n') && isRunning(launcher))) continue;
      this.#taken.add(slot);
      const serving = this.#serve(slot, launcher, request.slice(request.indexOf(' ')));
      this.#serving.add(serving);
      void serving.finally(() => this.#serving.delete(serving));
      await otherWork();
    }
  }

  /** Finishes the events in hand. Whoever else waits goes to the executable as this process ends. */
  async close(): Promise<void> {
    this.#isOpen = false;
    await Promise.allSettled(this.#serving);
    const deadline = Date.now() + 10 * LEAVING_MS;
    while (this.#taken.size > 0 && Date.now() < deadline) await new Promise((resume) => setTimeout(resume, 5));
    if (signOn(this.#folder).pid === process.pid) clear(this.#folder);
  }

  async #serve(slot: string, launcher: number, input: string): Promise<void> {
    const receipt = join(this.#folder, `${slot}-${launcher}`);
    const output = isRunning(launcher) ? await this.#clerk(input).catch(() => undefined) : undefined;
    // Where this fails the process ends, which is the one other way to wake the launcher.
    writeFileSync(receipt, `${output ?? DECLINED}\n`, { mode: 0o600 });
    const ring = (): void => {
      writeSync(this.#bells.get(slot) ?? -1, '\n');
      setTimeout(free, LEAVING_MS).unref();
    };
    const free = (): void => {
      if (isRunning(launcher)) {
        ring();
        return;
      }
      for (const file of [receipt, join(this.#folder, slot)]) rmSync(file, { force: true });
      this.#taken.delete(slot);
    };
    ring();
  }
}

function signOn(folder: string): { pid: number; bells: string } {
  const [, pid, bells = ''] = /^(\d+) (.*)/.exec(readText(join(folder, 'sign')) ?? '') ?? [];
  return { pid: Number(pid), bells };
}

function clear(folder: string): void {
  const { bells } = signOn(folder);
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  if (basename(bells).startsWith(BELLS_PREFIX)) rmSync(bells, { recursive: true, force: true });
}
