/** A short name for some content. `node:crypto` is slow to load, so it is fetched on first use. */
export function digest(content: string): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(content).digest('hex').slice(0, 16);
}
