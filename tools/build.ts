import { rmSync } from 'node:fs';
import { build } from 'esbuild';

const ENTRIES = {
  hook: 'hooks/hook.ts',
  swarm: 'scripts/swarm.ts',
  'mcp-server': 'scripts/mcp-server.ts',
};

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ENTRIES,
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  minify: true,
  logLevel: 'warning',
  // src/base/home.ts climbs two folders from its own, so the bundles claim to lie as deep.
  define: { 'import.meta.dirname': '__sourceDirname' },
  banner: { js: 'const __sourceDirname = __dirname + "/base";' },
});
