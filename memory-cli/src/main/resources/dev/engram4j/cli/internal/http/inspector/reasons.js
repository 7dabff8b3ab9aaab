// Why a hit was recalled.

/** Signals add to the logarithm of a score and boosts multiply it, so a part's size is a logarithm. */
function partsOf(hit) {
  const signals = Object.entries(hit.signals).map(([name, size]) =>
    ({ name, size, kind: 'signal', label: `${size < 0 ? '−' : '+'}${Math.abs(size).toFixed(2)}` }));
  const boosts = Object.entries(hit.boosts).map(([name, factor]) =>
    ({ name, size: Math.log(factor), kind: 'boost', label: `×${factor.toFixed(2)}` }));
  return [...signals, ...boosts].filter(({ size }) => Math.abs(size) >= 0.005).sort((a, b) => b.size - a.size);
}

/** Shows the reason, and on demand every part of the score as a bar. */
function reasons(hit, largest) {
  const bars = partsOf(hit).flatMap((part) => {
    const bar = el('span', `bar ${part.size < 0 ? 'loss' : part.kind}`);
    bar.style.width = `${(75 * Math.abs(part.size)) / largest}%`;
    return [note(part.name), el('span', 'track', bar), el('span', 'size', part.label)];
  });
  return el('details', 'why',
    el('summary', '', 'Why: ', el('span', 'reason', hit.reason)),
    el('div', 'parts', ...bars, el('b', '', 'logarithm of the score'), el('span', ''),
      el('b', 'size', Math.log(hit.score).toFixed(2))));
}
