import { tableExamples } from '../../../test/harness/command-examples.ts';
import { CONTAINERS } from './containers.ts';

tableExamples(CONTAINERS, [
  ['docker run --rm alpine rm -rf /src', 'unknown'],
  ['docker compose logs --tail 50', 'unknown'],
  ['docker swarm init', 'unknown'],
  ['kubectl get pods -o yaml', ''],
  ['docker cp web:/app/out.json docs/out.json', 'write docs/out.json'],
  ['docker run --rm -v "$PWD":/app -w /app/src node:22 touch a.ts', 'write src/a.ts; unknown'],
  ['docker run -v .:/app:ro -w /app node:22 touch a.ts', 'unknown'],
  ['docker run -v cache:/app -w /app node:22 touch a.ts', 'unknown'],
  ['docker compose -f dev.yml cp db:/a.sql docs/a.sql', 'write docs/a.sql'],
]);
