import { posix } from 'node:path';
import type { Call, Table } from '../shell/call.ts';
import { nothing, rewrites, runs } from './actions.ts';

/** Java and Kotlin. Their build tools are among the task runners. */
export const JVM: Table = {
  'kotlinc javadoc': { whole: true, fills: '-d' },
  javac: { whole: true, fills: '-d', unless: '-d', does: compilesBeside, otherwise: runs },
  keytool: { whole: true, dry: '-list -printcert', output: '-keystore -destkeystore', does: nothing },
  java: { whole: true, stops: true, takes: '-jar -cp -classpath', does: java },
  ktlint: { when: '-F --format', does: rewrites },
};

function java(call: Call): void {
  const jar = call.args.indexOf('-jar');
  const name = posix.basename(call.value('-jar') ?? '').replace(/(?:-\d.*)?\.jar$/, '');
  if (jar >= 0 && name) call.run([name, ...call.args.slice(jar + 2)]);
  else runs(call);
}

function compilesBeside(call: Call): void {
  for (const path of call.paths.filter((each) => each.endsWith('.java')))
    call.scope.write(path.replace(/java$/, 'class'));
  runs(call);
}
