// The side panel: what was recalled for an answer, and all that is remembered.

import { ask, confirmErasure } from './dialog.js';
import { button, byId, changed, element, note, reporting, request, requestJson } from './page.js';

const TABS = ['recalled', 'about'];
const SPEAKERS = { question: 'you said', answer: 'I said' };
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function card(memory, ...details) {
  return element('article', { className: memory.key ? 'fact' : 'episode' },
    element('div', { className: 'meta' },
      element('span', { className: 'badge' }, SPEAKERS[memory.kind] ?? `fact: ${memory.key.replaceAll('_', ' ')}`),
      memory.pinned && element('span', { title: 'Offered on every turn' }, 'pinned'),
      element('time', { dateTime: memory.time }, moment.format(new Date(memory.time)))),
    element('p', {}, memory.text),
    memory.mark && element('p', { className: 'mark' }, memory.mark),
    ...details);
}

/** Takes a recollection, null if memory was unavailable, or nothing before the first answer. */
export function showRecalled(recalled) {
  if (recalled === undefined) {
    byId('recalled').replaceChildren(note('The memories behind each answer appear here, with the reasons why they were chosen.'));
  } else if (!recalled?.hits.length) {
    byId('recalled').replaceChildren(note(recalled
      ? 'Nothing from earlier bears on this message.'
      : 'Memory was unavailable, so the model answered without it.'));
  } else {
    byId('recalled').replaceChildren(
      ...recalled.hits.map((hit) => card(hit.memory, note(hit.reason))),
      element('details', {},
        element('summary', {}, `What the model was sent (${recalled.tokens} tokens)`),
        element('pre', {}, recalled.prompt)));
  }
}

function editableCard(memory) {
  const path = `memories/${encodeURIComponent(memory.id)}`;
  const correct = () => ask({
    title: 'What is right?',
    details: memory.key ? [] : [note('Facts that rest on the old text alone go with it.')],
    text: memory.value,
    action: 'Correct',
    perform: (value) => request('PUT', path, { value }).then(changed),
  });
  const [action, title] = memory.key ? ['Forget', 'Forget this fact?'] : ['Erase', 'Erase this message?'];
  return card(memory, element('footer', {},
    button('Correct', 'link correct', correct),
    button(action, 'link danger', () => confirmErasure(title, action, path))));
}

function episodeCards({ episodes, next }) {
  const more = button('Show earlier messages', '', async () => {
    more.replaceWith(...episodeCards(await requestJson('GET', `memories?cursor=${encodeURIComponent(next)}`)));
  });
  return [...episodes.map(editableCard), ...(next ? [more] : [])];
}

const forgetEverything = () => ask({
  title: 'Forget everything?',
  details: [note('All your conversations, and every fact about you, are erased for good.')],
  action: 'Forget everything',
  perform: () => request('DELETE', 'memories').then(changed),
});

export async function refreshAbout() {
  if (byId('about').hidden) return;
  const listing = await requestJson('GET', 'memories');
  const section = (title, cards) => (cards.length ? [element('h2', {}, title), ...cards] : []);
  const sections = [...section('Facts', listing.facts.map(editableCard)), ...section('Messages', episodeCards(listing))];
  byId('about').replaceChildren(...sections, sections.length
    ? button('Forget everything', 'forget danger', forgetEverything)
    : note('Nothing is remembered about you.'));
}

export async function showTab(shown) {
  for (const tab of TABS) {
    byId(tab).hidden = tab !== shown;
    byId(`${tab}-tab`).ariaSelected = tab === shown;
  }
  await refreshAbout();
}

for (const tab of TABS) byId(`${tab}-tab`).onclick = reporting(() => showTab(tab));
