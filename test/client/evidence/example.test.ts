import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash } from '../../harness/calls.ts';
import { ACCEPT, COMMIT, Conversation, DESIGN, NEXT, SIMPLE_TASK } from '../../harness/conversation.ts';
import { lastCommitFiles } from '../../harness/real-work.ts';
import { PLUGIN_ROOT, Sandbox } from '../../harness/sandbox.ts';

test("the example's four generators keep to their zones, and both of its gates hold the commit", async () => {
  const box = new Sandbox({});
  cpSync(`${PLUGIN_ROOT}/examples/generators`, box.repo, { recursive: true });
  box.sh('git add -A && git commit -qm example');
  const chat = new Conversation(box);
  const generate = (path, fields = 'isbn member due') =>
    `mkdir -p ${path.replace(/\/[^/]+$/, '')} && echo ${fields} >${path}`;
  const generator = (type, script, ...commands) =>
    chat.delegate(script, type, 'Generate the loan.', [...commands.map(bash), 'Done.'], { subagent_type: type });

  const design = await chat.say(SIMPLE_TASK, DESIGN);
  expect(design.seen).toMatch(/Gates: outputs \(.*\), fields \([\s\S]*Parent zones.*spec\/\*\*[\s\S]*schema-writer/);
  expect(design.seen).not.toContain('Ignored in');

  const { outcomes, replies, model } = await chat.say(
    '/agent-swarm:approve',
    NEXT,
    [
      generator('schema-writer', 'schema', generate('api/db/schema.sql'), generate('spec/library.json')),
      generator('route-writer', 'routes', generate('api/src/routes/loan.mjs'), 'echo // loan >>api/src/server.mjs'),
      generator('screen-writer', 'screens', generate('web/src/screens/loan.mjs', 'isbn member')),
      generator('client-writer', 'client', generate('web/src/client.mjs'), generate('web/src/auth/headers.mjs')),
    ],
    bash('echo // loan >>api/src/auth/roles.mjs'),
    bash('echo // loan >>web/src/client.mjs'),
    ACCEPT,
    bash('swarm phase debug'),
    generator('screen-writer', 'fix', generate('web/src/screens/loan.mjs')),
    ...[ACCEPT, chat.reviewer(), NEXT, COMMIT, NEXT],
  );
  expect(model.seen('schema')).toContain('> Limit each member to ten.');
  const refused = (script) => model.results(script).map(({ text }) => text.includes('[zone.outside]'));
  expect(['schema', 'routes', 'client'].map(refused)).toEqual([
    [false, true],
    [false, false],
    [false, true],
  ]);
  expect(outcomes.slice(5, 7)).toEqual(['ok', 'write.main']);
  expect(replies[7]).toMatch(/Gate outputs passed[\s\S]*Gate fields failed/);
  expect(model.seen('fix')).toContain('> web/src/screens/loan.mjs lacks the field due');
  expect(replies.at(-1)).toContain('Phase: done.');
  expect(lastCommitFiles(box)).toEqual([
    'api/db/schema.sql',
    'api/src/auth/roles.mjs',
    'api/src/routes/loan.mjs',
    'api/src/server.mjs',
    'web/src/client.mjs',
    'web/src/screens/loan.mjs',
  ]);
});
