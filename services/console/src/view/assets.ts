export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8"
fill="#3557d4"/><path d="M8 19q8-13 16 0" fill="none" stroke="#fff" stroke-width="3" stroke-linecap="round"/></svg>`;

/** Only the search shortcut and the upload need a script. A file sent bare is streamed, with no multipart to parse. */
export const SCRIPT = `
addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target.matches('input, textarea, select')) return;
  event.preventDefault();
  document.getElementById('search')?.select();
});

document.getElementById('upload')?.addEventListener('submit', async (event) => {
  event.preventDefault();
  const { provider, zone, file, csrf, send } = event.target.elements;
  const [body] = file.files;
  const result = document.getElementById('result');
  if (body.size > Number(file.dataset.maxBytes)) return void (result.textContent = file.dataset.tooLarge);
  if (!confirm('Import ' + body.name + ' for ' + provider.value + '?')) return;

  send.disabled = true;
  result.textContent = 'Importing ' + body.name + '…';
  try {
    const query = new URLSearchParams({ provider: provider.value, zone: zone.value, name: body.name });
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
