/** Reading the whole of a list that comes in pages. */
import type {
  ListStuckRequest,
  ListStuckResponse,
  ReconciliationServiceService,
} from '@legato/contracts/reconciliation';
import type { CallOptions, Part, Stub } from './client.ts';

const STUCK_PAGE_SIZE = 1000;

export async function* pagesOf<Page extends { readonly nextPageToken: string }>(
  list: (pageToken: string) => Promise<Page>,
): AsyncIterable<Page> {
  let pageToken = '';
  do {
    const page = await list(pageToken);
    yield page;
    pageToken = page.nextPageToken;
  } while (pageToken);
}

export async function allStuck(
  { listStuck }: Pick<Stub<ReconciliationServiceService>, 'listStuck'>,
  filter: Part<ListStuckRequest>,
  options?: CallOptions,
): Promise<ListStuckResponse> {
  const { totals } = await listStuck({ ...filter, limit: 1 }, options);
  const all: ListStuckResponse = { payments: [], totals, truncated: [], nextPageToken: '' };
  for (const { kind } of totals) {
    const pages = pagesOf((pageToken) => listStuck({ ...filter, kind, pageToken, limit: STUCK_PAGE_SIZE }, options));
    for await (const { payments } of pages) for (const one of payments) all.payments.push(one);
  }
  return all;
}
