export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8"
fill="#3557d4"/><path d="M8 19q8-13 16 0" fill="none" stroke="#fff" stroke-width="3" stroke-linecap="round"/></svg>`;

/** The search shortcut, a refused form's fields, live pages and the upload. A file sent bare is streamed, with no multipart to parse. */
export const SCRIPT = `
addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target.matches('input, textarea, select')) return;
  event.preventDefault();
  document.getElementById('search')?.select();
});

for (const form of document.querySelectorAll('form[data-typed]')) {
  const typed = new URLSearchParams(JSON.parse(form.dataset.typed));
  for (const field of form.querySelectorAll('[name]:not([type=hidden], [type=password])')) {
    if (field.type === 'checkbox' || field.type === 'radio') field.checked = typed.getAll(field.name).includes(field.value);
    else field.value = typed.get(field.name) ?? '';
  }
}

const live = document.querySelector('main[data-live]');
const REFRESH_MS = 3000;

async function refresh() {
  const response = await fetch(location.href, { headers: { 'x-refresh': '1' }, signal: AbortSignal.timeout(15000) });
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html').querySelector('main[data-live]');
  if (!fresh) throw new Error('It is another page');
  const details = (main) => [...main.querySelectorAll('details')];
  details(live).forEach(({ open }, index) => details(fresh)[index]?.toggleAttribute('open', open));
  // Only what has changed is replaced, so that the reader keeps their place and their selection.
  const old = [...live.children].filter(({ id }) => id !== 'said');
  [...fresh.children].forEach((part, index) => {
    if (!old[index]) live.append(part);
    else if (!old[index].isEqualNode(part)) old[index].replaceWith(part);
    old[index] = undefined;
  });
  for (const gone of old) gone?.remove();
}

async function keepCurrent() {
  if (!document.hidden) {
    await refresh().then(() => live.classList.remove('stale'), () => live.classList.add('stale'));
  }
  setTimeout(keepCurrent, REFRESH_MS);
}
if (live) setTimeout(keepCurrent, REFRESH_MS);

document.getElementById('upload')?.addEventListener('submit', async (event) => {
  event.preventDefault();
  const { provider, zone, order, file, csrf, send } = event.target.elements;
  const [body] = file.files;
  const result = document.getElementById('result');
  if (body.size > Number(file.dataset.maxBytes)) return void (result.textContent = file.dataset.tooLarge);
  if (!confirm('Import ' + body.name + ' for ' + provider.value + '?')) return;

  send.disabled = true;
  result.textContent = 'Importing ' + body.name + '…';
  try {
    const query = new URLSearchParams({ provider: provider.value, zone: zone.value, order: order.value, name: body.name });
    const headers = { 'x-csrf-token': csrf.value };
    const response = await fetch(event.target.action + '?' + query, { method: 'POST', headers, body });
    const page = new DOMParser().parseFromString(await response.text(), 'text/html');
    result.replaceChildren(page.getElementById('outcome'));
  } catch {
    result.textContent = 'The upload was cut off. Send the file again: no line is imported twice.';
  }
  send.disabled = false;
});
`;
