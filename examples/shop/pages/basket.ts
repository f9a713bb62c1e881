import { html } from 'hono/html';
import { COUNTRIES, MAX_QUANTITY, PRODUCTS } from '../catalogue.ts';
import { alert, formKey, type Html, page, price } from './layout.ts';

const FIELDS = {
  name: { label: 'Name', autocomplete: 'name', usual: 'Test Buyer' },
  email: { label: 'Email', autocomplete: 'email', usual: 'buyer@example.com' },
  street: { label: 'Street and number', autocomplete: 'address-line1', usual: 'Teststraat 1' },
  postalCode: { label: 'Postal code', autocomplete: 'postal-code', usual: '1011 AB' },
  city: { label: 'City', autocomplete: 'address-level2', usual: 'Amsterdam' },
} as const;

const DRAWINGS = {
  record: 'M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M10 12a2 2 0 1 0 4 0a2 2 0 1 0-4 0M6 12a6 6 0 0 1 6-6',
  headphones: 'M4 14v-2a8 8 0 0 1 16 0v2M4 14h4v6H4zM16 14h4v6h-4z',
  songbook: 'M12 7Q8 4 3 5v13q5-1 9 2q4-3 9-2V5q-5-1-9 2v13',
} as const;

/** `typed` is a form that was refused, and `wrong` names its fields at fault. */
export function basketPage(typed: Readonly<Record<string, unknown>> = {}, wrong: readonly string[] = []): Html {
  function field(name: keyof typeof FIELDS): Html {
    const { label, autocomplete, usual } = FIELDS[name];
    const type = name === 'email' ? 'email' : 'text';
    return html`<label
      >${label}
      <input
        name="${name}"
        type="${type}"
        autocomplete="${autocomplete}"
        value="${typed[name] ?? usual}"
        maxlength="100"
        required
      />
    </label>`;
  }

  const products = PRODUCTS.map(
    ({ sku, name, about, price: cents, usualQuantity }) =>
      html`<label class="row">
        <svg class="picture" viewBox="0 0 24 24" aria-hidden="true"><path d="${DRAWINGS[sku]}" /></svg>
        <span class="grow"><b>${name}</b><small>${about} · ${price(cents)}</small></span>
        <input name="${sku}" type="number" min="0" max="${MAX_QUANTITY}" value="${typed[sku] ?? usualQuantity}" />
      </label>`,
  );
  const countries = Object.entries(COUNTRIES).map(
    ([code, name]) => html`<option value="${code}" ${typed.country === code && 'selected'}>${name}</option>`,
  );

  return page(
    'Your basket',
    html`${alert(wrong.map(complaintAbout).join(' '))}
      <form method="post" action="/orders">
        ${formKey()}
        <section>${products}</section>
        <section>
          <h2>Deliver to</h2>
          ${field('name')} ${field('email')} ${field('street')}
          <div class="pair">${field('postalCode')} ${field('city')}</div>
          <label
            >Country
            <select name="country" autocomplete="country">
              ${countries}
            </select></label
          >
        </section>
        <button>Check out</button>
      </form>`,
  );
}

function complaintAbout(name: string): string {
  if (name === 'basket') return 'Your basket is empty.';
  const product = PRODUCTS.find(({ sku }) => sku === name);
  if (product) return `Choose from 0 to ${MAX_QUANTITY} of ${product.name}.`;
  return name in FIELDS ? `Check "${FIELDS[name as keyof typeof FIELDS].label}".` : 'Please send the form again.';
}
