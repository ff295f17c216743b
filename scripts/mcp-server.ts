import { createServer } from '../src/mcp/create-server.ts';
import { serveStdio } from '../src/mcp/serve-stdio.ts';
import { TOOLS } from '../src/mcp/tools.ts';

void serveStdio(createServer(TOOLS));
