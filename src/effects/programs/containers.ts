import { posix } from 'node:path';
import type { Call, Table } from '../shell/call.ts';
import { generates, nothing, runs } from './actions.ts';

/** What runs in a container touches the project only through a mounted folder. */
export const CONTAINERS: Table = {
  'docker podman kubectl oc': {
    takes: '-n --namespace --context',
    sub: {
      'ps images logs inspect get describe version info top': nothing,
      cp: copiesOut,
      init: generates,
      'compose container': { takes: '-f -p --file --profile', sub: { cp: copiesOut } },
      'save export': { output: '-o --output' },
      run: {
        stops: true,
        takes:
          '-v --volume -w --workdir -e --env --env-file -u --user -p --publish --name --network --platform --entrypoint --mount -m',
        does: runsInMount,
      },
    },
  },
};

function copiesOut({ scope, operands: [, target = ':'] }: Call): void {
  if (!target.includes(':')) scope.write(target, scope.isFolder(target) ? 'unnamed' : 'named');
}

/** Follows the command where it starts inside a writable folder of this machine. */
function runsInMount(call: Call): void {
  const workdir = `${call.value('-w --workdir')}/`;
  const [source, target = ''] =
    call
      .values('-v --volume')
      .map((volume) => volume.split(':'))
      .find(([from = '', to, mode]) => /^[./]/.test(from) && workdir.startsWith(`${to}/`) && !mode?.includes('ro')) ??
    [];
  if (source !== undefined) {
    const scope = call.scope.fork();
    scope.changeDirectory(posix.join(source, workdir.slice(target.length)));
    call.run([...call.values('--entrypoint'), ...call.operands.slice(1)], scope);
  }
  runs(call);
}
