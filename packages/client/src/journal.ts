import type { ExportJournalRequest, ExportJournalResponse, FinanceServiceService } from '@legato/contracts/finance';
import type { CallOptions, Part, Stub } from './client.ts';

/** The pieces of a journal's export, in order. The next is fetched while the caller writes this one. */
export async function* journalPieces(
  finance: Stub<FinanceServiceService>,
  request: Part<ExportJournalRequest>,
  options?: CallOptions,
): AsyncGenerator<ExportJournalResponse> {
  for (let next: Promise<ExportJournalResponse> | undefined = finance.exportJournal(request, options); next;) {
    const piece: ExportJournalResponse = await next;
    next = piece.nextPageToken
      ? finance.exportJournal({ ...request, pageToken: piece.nextPageToken }, options)
      : undefined;
    // A failure is thrown when its turn comes, and not at all if the caller stops before.
    next?.catch(() => undefined);
    yield piece;
  }
}
