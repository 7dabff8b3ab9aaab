import { askUser, byId, element, reporting, request, requestJson } from './page.js';
import { refreshAbout, showRecalled, showTab } from './panel.js';

const SUGGESTIONS = ["I'm allergic to peanuts.", 'I live in Lisbon and work as a nurse.', "Is there anything I can't eat?"];
// Option values for users carry a prefix, so that no name can pass for one of the other two.
const [VISITOR, OTHER, USER] = ['visitor', 'other', 'user:'];

const users = new Set(['Ann', 'Bob']);
let session;
let conversation;

function showSession(current) {
  session = current;
  if (session.user) users.add(session.user);
  byId('user').replaceChildren(
    new Option('a visitor', VISITOR),
    ...[...users].map((name) => new Option(name, USER + name)),
    new Option('someone else…', OTHER),
  );
  byId('user').value = session.user ? USER + session.user : VISITOR;
  byId('sign-up').hidden = Boolean(session.user);
  byId('model').textContent = session.model ?? 'Stand-in model: it repeats the memories it is sent';
  byId('model').classList.toggle('warning', !session.model);
}

function startConversation() {
  conversation = crypto.randomUUID();
  byId('messages').replaceChildren(element('div', { className: 'welcome' },
    element('h2', {}, session.user ? `Hello, ${session.user}` : 'Hello'),
    element('p', {}, 'Tell me something about yourself. Then start a new conversation, or restart the server, and ask me about it.'),
    ...SUGGESTIONS.map((text) => element('button', { onclick: reporting(() => send(text)) }, text))));
  showRecalled();
  byId('text').focus();
}

async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split('\n');
    rest = lines.pop();
    yield* lines.filter(Boolean).map((line) => JSON.parse(line));
  }
}

function setBusy(busy) {
  for (const id of ['send', 'user', 'sign-up', 'new-conversation']) byId(id).disabled = busy;
}

/** Returns the link under an answer that brings its recollection back to the panel. */
function recalledLink(recalled) {
  const count = recalled?.hits.length;
  const label = recalled ? `${count} ${count === 1 ? 'memory' : 'memories'} recalled` : 'Memory was unavailable';
  const onclick = reporting(() => {
    showRecalled(recalled);
    return showTab('recalled');
  });
  return element('button', { className: 'link', onclick }, label);
}

async function send(text) {
  const answer = element('p', { className: 'answer pending' });
  byId('messages').querySelector('.welcome')?.remove();
  byId('messages').append(element('p', { className: 'question' }, text), answer);
  answer.scrollIntoView({ block: 'nearest' });
  setBusy(true);
  try {
    let recalled = null;
    for await (const line of jsonLines(await request('POST', 'chat', { conversation, text }))) {
      if (line.error) throw new Error(line.error);
      recalled = line.recalled ?? recalled;
      answer.append(line.text ?? '');
      answer.scrollIntoView({ block: 'nearest' });
    }
    showRecalled(recalled);
    answer.after(recalledLink(recalled));
    answer.nextSibling.scrollIntoView({ block: 'nearest' });
  } catch (failure) {
    // The turn was not recorded, so it goes back to the composer.
    answer.previousSibling.remove();
    answer.remove();
    byId('text').value ||= text;
    throw failure;
  } finally {
    answer.classList.remove('pending');
    setBusy(false);
  }
  await refreshAbout();
}

async function switchUser(choice) {
  showSession(session);
  const user = choice === OTHER ? await askUser('Who are you?', 'Sign in', '') : choice.slice(USER.length);
  if (user === null) return;
  showSession(await (choice === VISITOR ? requestJson('DELETE', 'session') : requestJson('PUT', 'session', { user })));
  startConversation();
  await refreshAbout();
}

byId('composer').onsubmit = reporting(async (event) => {
  event.preventDefault();
  const text = byId('text').value.trim();
  byId('text').value = '';
  if (text) await send(text);
});
byId('user').onchange = reporting((event) => switchUser(event.target.value));
byId('new-conversation').onclick = startConversation;
byId('sign-up').onclick = reporting(async () => {
  const user = await askUser('Choose a name. What you have said so far moves to that account.', 'Sign up', '');
  if (user === null) return;
  showSession(await requestJson('POST', 'session/sign-up', { user }));
  await refreshAbout();
});

await reporting(async () => {
  showSession(await requestJson('GET', 'session'));
  startConversation();
  setBusy(false);
})();
