// What the chat and the side panel share.

export const byId = (id) => document.getElementById(id);

/** Builds an element. Strings become text nodes, so that no memory can turn into markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export async function request(method, path, body) {
  const response = await fetch(`api/${path}`, {
    method,
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Error(problem.detail ?? `The server answered ${response.status}.`);
  }
  return response;
}

export const requestJson = async (...call) => (await request(...call)).json();

/** Wraps an event handler, so that its failure shows on the page. */
export const reporting = (action) => async (event) => {
  byId('problem').hidden = true;
  try {
    await action(event);
  } catch (failure) {
    Object.assign(byId('problem'), { textContent: failure.message, hidden: false });
  }
};

/** Asks for a text or, given none to start from, for consent. Resolves to null on "Cancel". */
export function askUser(title, action, text) {
  const dialog = byId('dialog');
  const field = Object.assign(byId('dialog-text'), {
    value: text ?? '',
    hidden: text === undefined,
    disabled: text === undefined,
    onkeydown: (event) => {
      if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) {
        event.preventDefault();
        byId('dialog-ok').click();
      }
    },
  });
  byId('dialog-title').textContent = title;
  byId('dialog-ok').textContent = action;
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? field.value.trim() : null);
  });
}
