/** With these HTTP statuses a gateway turns a request away before its rail sees it. Any other may follow an effect. */
export const TURNED_AWAY: ReadonlySet<number> = new Set([400, 401, 403, 404, 405, 413, 415, 429]);
