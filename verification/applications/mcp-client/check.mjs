import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const script = (name) => fileURLToPath(new URL(`../../../bin/${name}`, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'engram4j-mcp-'));
const store = join(folder, 'memory.db');
const token = randomUUID();
const patience = { timeout: 300_000 };
const children = [];
let chatbot;
let endpoint;

/** Starts a server, and resolves to the address that it prints. */
function start(command, args, pattern) {
  const child = spawn(command, args, {
    cwd: folder,
    env: { ...process.env, ENGRAM4J_TOKEN: token },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  children.push(child);
  return new Promise((resolve, reject) => {
    let output = '';
    child.stdout.on('data', (chunk) => {
      const match = pattern.exec((output += chunk));
      if (match) resolve(match[1]);
    });
    child.on('error', reject).on('exit', () => reject(new Error(`${command} ended:\n${output}`)));
  });
}

before(async () => {
  execFileSync(script('engram4j'), ['--version'], { stdio: ['ignore', 'ignore', 'inherit'] });
  // With no model configured, the chatbot answers with the memories that its model was sent.
  chatbot = await start(script('demo'),
    ['--server.port=0', `--engram4j.store=${store}`, '--engram4j.turn-deadline=60s'],
    /chatbot is at (\S+)\s/);
  endpoint = await start(script('engram4j'), ['--store', store, 'serve', '--port', '0'], /MCP +(\S+)\s/);
}, { timeout: 900_000 });

after(async () => {
  const running = children.filter((child) => child.exitCode === null && child.signalCode === null);
  await Promise.all(running.map((child) => child.kill() && once(child, 'exit')));
  rmSync(folder, { recursive: true, force: true });
});

async function ask(user, text) {
  const response = await fetch(`${chatbot}/api/chat`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', Cookie: `chatbot_user=${user}` },
    body: JSON.stringify({ conversation: randomUUID(), text }),
  });
  assert.equal(response.status, 200);
  const lines = (await response.text()).trim().split('\n').map((line) => JSON.parse(line));
  assert.deepEqual(lines.filter((line) => line.error), []);
  return lines.map((line) => line.text ?? '').join('');
}

const transports = {
  stdio: (user) => new StdioClientTransport({
    command: script('engram4j'),
    args: ['--store', store, 'mcp', '--user', user],
    env: process.env,
  }),
  http: (user) => new StreamableHTTPClientTransport(new URL(`${endpoint}?user=${user}`), {
    requestInit: { headers: { Authorization: `Bearer ${token}` } },
  }),
};

for (const [name, transportFor] of Object.entries(transports)) {
  test(`over ${name}`, async (t) => {
    const user = `user-of-${name}`;
    const client = new Client({ name: 'typescript-check', version: '1' });
    // The transport reports here every line that is not a protocol message.
    const strays = [];
    client.onerror = (error) => strays.push(error.message);
    t.after(() => client.close());
    await client.connect(transportFor(user), patience);

    async function call(tool, args) {
      const result = await client.callTool({ name: tool, arguments: args }, undefined, patience);
      assert.ok(!result.isError, result.content[0].text);
      return JSON.parse(result.content[0].text);
    }

    await t.test('the tools are listed', async () => {
      const { tools } = await client.listTools();
      assert.ok(tools.some((tool) => tool.name === 'memory_add_exchange'));
    });

    await t.test('the running chatbot recalls a stored memory on its next turn', async () => {
      const question = 'Where is the spare key to the boathouse?';
      assert.doesNotMatch(await ask(user, question), /flowerpot/);
      await call('memory_remember', { text: 'The spare boathouse key is under Zoë’s flowerpot.' });
      assert.match(await ask(user, question), /Zoë’s flowerpot/);
      assert.doesNotMatch(await ask('someone-else', question), /flowerpot/);
    });

    await t.test('the client reads what the chatbot learned', async () => {
      await ask(user, "I'm allergic to peanuts.");
      const { memories } = await call('memory_recall', { query: 'What can I not eat?' });
      assert.ok(memories.some((memory) => memory.text.includes('peanuts')));
    });

    await t.test('the chatbot is sent an instruction until the client removes it', async () => {
      const text = 'Give distances in furlongs.';
      await call('memory_change_standing', { action: 'instruct', text });
      const { memories } = await call('memory_get_standing', {});
      const line = memories.find((memory) => memory.text === text);
      assert.equal(line.type, 'instruction');
      assert.match(await ask(user, 'Name a colour.'), /furlongs/);
      await call('memory_change_standing', { action: 'remove', text: line.id });
      assert.doesNotMatch(await ask(user, 'Name a bird.'), /furlongs/);
    });

    await t.test('twenty parallel calls all land, each noting its client', async () => {
      const notes = Array.from({ length: 20 }, (_, i) => `Crate ${i} is on shelf ${i * 3}.`);
      await Promise.all(notes.map((text) => call('memory_remember', { text })));
      const { memories } = await call('memory_list_recent', { limit: 50 });
      const crates = memories.filter((memory) => memory.text.startsWith('Crate'));
      assert.deepEqual(crates.map((memory) => memory.text).sort(), notes.sort());
      assert.ok(crates.every((memory) => memory.source === 'mcp:typescript-check'));
    });

    await t.test('nothing but protocol was received', () => assert.deepEqual(strays, []));
  });
}
