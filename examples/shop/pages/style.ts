export const STYLE = `
:root { color-scheme: light dark; --page: #f6f3ee; --card: #fff; --ink: #201c2b; --soft: #635e70; --rule: #ddd8d0;
  --accent: #5433c7; --on-accent: #fff; --bad: #9c1c1c; --bad-back: #fde8e6; --good: #14602f; --good-back: #dff4e5; }
@media (prefers-color-scheme: dark) {
  :root { --page: #16141c; --card: #221f2b; --ink: #f0edf6; --soft: #aba5ba; --rule: #3d394a;
    --accent: #b5a1ff; --on-accent: #16141c; --bad: #ffb4ab; --bad-back: #471d1b; --good: #9be3b1; --good-back: #15371f; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 30rem; padding: 0 1rem 2rem; background: var(--page); color: var(--ink);
  font: 1rem/1.4 system-ui, sans-serif; }
header { display: flex; justify-content: space-between; align-items: baseline; padding: 1rem 0 0; }
header a { font: italic 700 1.5rem Georgia, serif; color: var(--accent); text-decoration: none; }
header span, small, .hint { color: var(--soft); font-size: .85rem; }
h1 { font-size: 1.5rem; margin: .75rem 0; }
h2 { font-size: 1rem; margin: 0; }
section { display: grid; gap: .65rem; margin-bottom: .75rem; padding: 1rem; background: var(--card);
  border-radius: .9rem; box-shadow: 0 1px 3px #0002; }
label { display: grid; gap: .15rem; font-size: .85rem; color: var(--soft); }
input, select { width: 100%; min-height: 2.75rem; padding: 0 .65rem; font: 1rem system-ui, sans-serif; color: var(--ink);
  background: var(--card); border: 1px solid var(--rule); border-radius: .5rem; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.row { display: flex; align-items: center; gap: .75rem; min-height: 2.75rem; font-size: 1rem; color: var(--ink); }
.row b { font-weight: 600; }
.row small { display: block; }
.row input[type=number] { flex: none; width: 3.5rem; text-align: center; }
.row input[type=radio] { flex: none; width: 1.25rem; margin: 0; accent-color: var(--accent); }
.grow { flex: 1; }
.picture { flex: none; width: 3rem; height: 3rem; padding: .55rem; fill: none; stroke: var(--accent); stroke-width: 1.5;
  stroke-linecap: round; stroke-linejoin: round; background: var(--page); border-radius: .7rem; }
.pair { display: grid; grid-template-columns: 2fr 3fr; gap: .65rem; }
.gift-card { display: grid; grid-template-columns: 9fr 5fr; gap: .65rem .4rem; }
.gift-card input { padding: 0 .4rem; }
.gift-card button, .gift-card .issuer { grid-column: 1 / -1; margin: 0; }
.line { display: flex; justify-content: space-between; gap: 1rem; font-variant-numeric: tabular-nums; }
.line > :last-child { white-space: nowrap; }
.line form { display: inline; }
.total { padding-top: .65rem; border-top: 1px solid var(--rule); font-weight: 700; }
button, .button { display: grid; place-items: center; width: 100%; min-height: 3rem; margin-bottom: .5rem; padding: 0 1rem;
  font: inherit; font-weight: 600; color: var(--on-accent); background: var(--accent); border: 1px solid var(--accent);
  border-radius: .7rem; text-decoration: none; cursor: pointer; }
.second { color: var(--accent); background: none; }
.quiet, .link { margin: 0; color: var(--accent); background: none; border: 0; font-weight: 400; text-decoration: underline; }
.quiet { min-height: 2.75rem; }
section .quiet { margin: -.4rem 0 -.6rem; }
.link { display: inline; width: auto; min-height: 0; margin: -.6rem 0; padding: .6rem .3rem; font-size: .85rem; }
.alert, .paid { margin: 0 0 .75rem; padding: .75rem 1rem; border-radius: .7rem; font-weight: 600; }
.alert { color: var(--bad); background: var(--bad-back); }
.paid { color: var(--good); background: var(--good-back); }
code { white-space: nowrap; }
`;
