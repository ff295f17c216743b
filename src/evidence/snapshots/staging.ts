import {
  accessSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join, posix } from 'node:path';
import { ifPresent } from '../../base/files.ts';
import { errorCode, Refusal } from '../../base/refusal.ts';
import { batches, foldersAbove } from '../../git/work-tree.ts';
import type { RawPath } from './list-files.ts';
import type { Store } from './store.ts';

type Condition = 'steady' | 'busy' | 'absent' | 'no-file' | 'unreadable';

const ATTEMPTS = 6;
const BUSY_MS = 2000;
/** One pack is far cheaper than a file for each object, but git's cost for a pack grows with the square of its size. */
const FILES_PER_PACK = 8000;

/** Brings a scratch index in line with a folder's files. */
export class Staging {
  readonly index: string;

  constructor(
    private readonly store: Store,
    private readonly dir: string,
    private readonly scratch: string,
    private readonly intoPacks: boolean,
  ) {
    this.index = join(scratch, 'index');
  }

  /**
   * Git gives up on the whole list for one path that is unreadable, no file, or changing as it is read. So after a
   * failure every path is examined first. Returns the paths that are worth examining first next time.
   */
  update(paths: RawPath[], suspects: RawPath[]): RawPath[] {
    for (let attempt = 1; ; attempt++) {
      try {
        return this.updateExamining(paths, new Set(attempt === 1 ? suspects : paths));
      } catch (error) {
        if (attempt === ATTEMPTS || !(error instanceof Refusal)) throw error;
        rmSync(`${this.index}.lock`, { force: true });
      }
    }
  }

  remove(paths: RawPath[]): void {
    if (paths.length > 0) this.updateIndex(['update-index', '--force-remove'], this.dir, paths);
  }

  private updateExamining(paths: RawPath[], suspects: Set<RawPath>): RawPath[] {
    const found: Record<Condition, RawPath[]> = { steady: [], busy: [], absent: [], 'no-file': [], unreadable: [] };
    const links = new Map<RawPath, boolean>();
    for (const path of paths) found[suspects.has(path) ? this.examine(path, links) : 'steady'].push(path);
    this.add(this.dir, found.steady);
    if (found.busy.length > 0) this.add(this.copyOf(found.busy), found.busy);
    this.remove([...found.absent, ...found['no-file']]);
    // An unreadable file keeps the content that it last had, so that it does not pass for deleted.
    return [...found.busy, ...found['no-file'], ...found.unreadable];
  }

  private add(workTree: string, paths: RawPath[]): void {
    const packed = this.intoPacks && paths.length > 100;
    const settings = packed ? ['-c', 'core.bigFileThreshold=0'] : [];
    for (const batch of packed ? batches(paths, FILES_PER_PACK) : [paths]) {
      this.updateIndex([...settings, 'update-index', '--add', '--remove', '--replace'], workTree, batch);
    }
  }

  private updateIndex(args: string[], workTree: string, paths: RawPath[]): void {
    const input = Buffer.from(paths.join('\0'), 'latin1');
    this.store.run([...args, '--index-version=4', '-z', '--stdin'], { workTree, index: this.index, input });
  }

  private examine(path: RawPath, links: Map<RawPath, boolean>): Condition {
    try {
      for (const folder of foldersAbove(path)) {
        if (!links.has(folder)) links.set(folder, lstatSync(under(this.dir, folder)).isSymbolicLink());
        if (links.get(folder)) return 'no-file';
      }
      const stats = lstatSync(under(this.dir, path));
      if (stats.isFile()) accessSync(under(this.dir, path), constants.R_OK);
      else if (!stats.isSymbolicLink()) return 'no-file';
      return Math.abs(Date.now() - stats.ctimeMs) < BUSY_MS ? 'busy' : 'steady';
    } catch (error) {
      return errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR' ? 'absent' : 'unreadable';
    }
  }

  /** A copy holds still while git reads it. */
  private copyOf(paths: RawPath[]): string {
    const copy = mkdtempSync(join(this.scratch, 'busy-'));
    for (const path of paths) {
      const [source, target] = [under(this.dir, path), under(copy, path)];
      mkdirSync(under(copy, posix.dirname(path)), { recursive: true });
      ifPresent(() => {
        const stats = lstatSync(source);
        if (stats.isSymbolicLink()) symlinkSync(readlinkSync(source, 'buffer'), target);
        else if (stats.isFile()) copyFileSync(source, target);
      });
    }
    return copy;
  }
}

function under(dir: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(path, 'latin1')]);
}
