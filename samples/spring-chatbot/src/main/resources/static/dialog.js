// The one dialog, which asks for a text or for consent.

import { byId, changed, element, note, request, requestJson } from './page.js';

/**
 * Calls `perform` with what the user typed; without a `text` to start from, there is no field.
 * If that fails, the dialog stays open with the reason and the text.
 */
export function ask({ title, details = [], text, action, perform }) {
  const hidden = text === undefined;
  const field = Object.assign(byId('dialog-text'), { value: text ?? '', hidden, disabled: hidden });
  byId('dialog-title').textContent = title;
  byId('dialog-details').replaceChildren(...details);
  byId('dialog-problem').textContent = '';
  byId('dialog-ok').textContent = action;
  byId('dialog-form').onsubmit = async (event) => {
    event.preventDefault();
    byId('dialog-ok').disabled = true;
    try {
      await perform(field.value.trim());
      byId('dialog').close();
    } catch (failure) {
      byId('dialog-problem').textContent = failure.message;
    }
    byId('dialog-ok').disabled = false;
  };
  byId('dialog').showModal();
  field.select();
}

const section = (heading, texts) => (texts.length
  ? [element('h3', {}, heading), element('ul', {}, ...texts.map((text) => element('li', {}, text)))]
  : []);

/** Lists what deleting `path` would take, and deletes it if the user agrees. */
export async function confirmErasure(title, action, path) {
  const { facts, erased, rewritten } = await requestJson('GET', `${path}/preview`);
  ask({
    title,
    details: [
      ...section('These facts go', facts),
      ...section('These messages go', erased),
      ...section('These messages stay, and will read', rewritten),
      note('This cannot be undone.'),
    ],
    action,
    perform: () => request('DELETE', path).then(changed),
  });
}

byId('dialog-cancel').onclick = () => byId('dialog').close();
byId('dialog').onclose = ({ target }) => target.open || byId('dialog-details').replaceChildren();
byId('dialog-text').onkeydown = (event) => {
  if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    byId('dialog-ok').click();
  }
};
