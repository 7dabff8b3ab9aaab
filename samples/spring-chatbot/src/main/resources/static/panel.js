// The side panel: what was recalled for an answer, and all that is remembered.

import { askUser, byId, element, reporting, request, requestJson } from './page.js';

const TABS = ['recalled', 'about'];
const SIGNALS_SHOWN = 4;
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

const note = (text) => element('p', { className: 'note' }, text);

function card(memory, ...details) {
  return element('article', { className: memory.fact ? 'fact' : 'episode' },
    element('div', { className: 'meta' },
      element('span', { className: 'badge' }, memory.fact ? `fact: ${memory.label.replaceAll('_', ' ')}` : memory.label),
      memory.pinned && element('span', { title: 'Offered on every turn' }, 'pinned'),
      element('time', { dateTime: memory.time }, moment.format(new Date(memory.time)))),
    element('p', {}, memory.text),
    ...details);
}

function reasons({ signals, boosts, outdated }) {
  const strongest = Object.entries(signals)
    .filter(([, weight]) => weight >= 0.005)
    .sort(([, a], [, b]) => b - a)
    .slice(0, SIGNALS_SHOWN);
  const factors = Object.entries(boosts)
    .filter(([, factor]) => Math.abs(factor - 1) >= 0.005)
    .map(([name, factor]) => `${name}\u00a0×${factor.toFixed(2)}`);
  return [
    element('div', { className: 'signals' }, ...strongest.flatMap(([name, weight]) => [
      element('span', {}, name),
      element('progress', { max: strongest[0][1], value: weight }),
      element('span', {}, `+${weight.toFixed(2)}`),
    ])),
    note(factors.join(' · ')),
    outdated && note('Something in this no longer holds, and the model was told so.'),
  ];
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
      ...recalled.hits.map((hit) => card(hit.memory, ...reasons(hit))),
      element('details', {},
        element('summary', {}, `What the model was sent (${recalled.tokens} tokens)`),
        element('pre', {}, recalled.prompt)));
  }
}

/** Returns a button that asks first, and lists the memories again once `change` is done. */
function changing(label, className, question, text, change) {
  const onclick = reporting(async () => {
    const answer = await askUser(question, label, text);
    if (answer === null) return;
    await change(answer);
    await refreshAbout();
  });
  return element('button', { className, onclick }, label);
}

function editableCard(memory) {
  const path = `memories/${encodeURIComponent(memory.id)}`;
  const warning = memory.fact ? 'Erase this fact, and the messages that state it?' : 'Erase this message?';
  return card(memory, element('footer', {},
    changing('Correct', 'link correct', 'What is right?', memory.value, (value) => request('PUT', path, { value })),
    changing('Erase', 'link danger', warning, undefined, () => request('DELETE', path))));
}

function episodeCards({ episodes, next }) {
  const onclick = reporting(async ({ target }) => {
    target.replaceWith(...episodeCards(await requestJson('GET', `memories?cursor=${encodeURIComponent(next)}`)));
  });
  return [...episodes.map(editableCard), ...(next ? [element('button', { onclick }, 'Show earlier messages')] : [])];
}

export async function refreshAbout() {
  if (byId('about').hidden) return;
  const listing = await requestJson('GET', 'memories');
  const section = (title, cards) => (cards.length ? [element('h2', {}, title), ...cards] : []);
  const sections = [...section('Facts', listing.facts.map(editableCard)), ...section('Messages', episodeCards(listing))];
  byId('about').replaceChildren(...sections, sections.length
    ? changing('Forget everything', 'forget danger', 'Erase all that is remembered about you?', undefined, () => request('DELETE', 'memories'))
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
