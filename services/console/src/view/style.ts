import { BARS_STYLE } from './bars.ts';

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f8, #0f1218); --card: light-dark(#fff, #171b23); --line: light-dark(#e0e3e9, #2a303c);
  --text: light-dark(#1a202c, #e3e7ee); --muted: light-dark(#5d6778, #97a1b2); --edge: light-dark(#c3c9d4, #454e5f);
  --info: light-dark(#3557d4, #8ba4ff); --good: light-dark(#12724a, #57c995);
  --warn: light-dark(#8f5a00, #e5b253); --bad: light-dark(#bd2c2c, #ff8b84);
  --tone: var(--muted); --mono: ui-monospace, 'SF Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace;
}
.info { --tone: var(--info) } .good { --tone: var(--good) } .warn { --tone: var(--warn) } .bad { --tone: var(--bad) }
.plain { --tone: var(--muted) }
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--text); font: 14px/1.45 Inter, system-ui, sans-serif }
h1, h2, h3, p, dl, dd, ol, pre, figure { margin: 0; padding: 0 }
h1 { font-size: 21px; letter-spacing: -.01em } h2, h3 { font-size: 14px } h1, h2, h3, b { font-weight: 600 }
h1, p, dd, .prose { overflow-wrap: anywhere }
a { color: var(--info); text-decoration: none } a:hover, p a { text-decoration: underline }
:focus-visible { outline: 2px solid var(--info); outline-offset: 1px }
code, pre { font: 12px/1.5 var(--mono) }
pre { padding: 8px 10px; border-radius: 6px; background: var(--page); white-space: pre-wrap; overflow-wrap: anywhere }
small, .muted, dt, th { color: var(--muted) } small, dt, th { font-size: 12px; font-weight: 400 }
time, .amount { font-variant-numeric: tabular-nums; white-space: nowrap }
.skip { position: absolute; top: -40px; padding: 8px; background: var(--card) } .skip:focus { top: 0 }

.top { background: var(--card); border-bottom: 1px solid var(--line) }
.top > *, main { max-width: 1240px; margin: 0 auto; padding: 0 24px }
.top > .row { padding-top: 12px; gap: 10px 24px }
.brand { padding-left: 30px; background: url(/icon.svg) 0 50% / 22px no-repeat; color: inherit; font-size: 16px; font-weight: 650 }
[role=search] { flex: 1 1 300px } [role=search] input { background: var(--page) }
nav { display: flex; flex-wrap: wrap; gap: 0 20px }
nav a { padding: 10px 0 8px; border-bottom: 2px solid transparent; color: var(--muted); font-weight: 500 }
nav a:hover { color: var(--text); text-decoration: none }
nav a[aria-current] { border-color: var(--info); color: var(--text) }
main, .stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px } main { padding-block: 22px 48px }
.gate { max-width: 440px; margin-top: 14vh }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px } .grow { flex: 1 1 240px; min-width: 0 }
.narrow { max-width: 720px }

.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px; min-width: 0 }
.card > header { padding: 10px 16px; border-bottom: 1px solid var(--line) }
.padded { padding: 14px 16px } .padded + .padded { border-top: 1px solid var(--line) }
.empty { padding: 40px 16px; text-align: center } .empty b { display: block; margin-bottom: 2px }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse }
th, td { padding: 8px 16px; text-align: left; vertical-align: baseline; white-space: nowrap }
td { border-top: 1px solid var(--line) } td small { display: block } th.end, td.end { text-align: right }
td .prose { display: block; min-width: 200px; white-space: normal }
.facts { display: flex; flex-wrap: wrap; gap: 10px 36px } .figures dd { font-size: 17px; font-weight: 600 }
.badge, .notice { background: color-mix(in srgb, var(--tone) 11%, var(--card)) }
.badge { padding: 2px 8px; border-radius: 10px; color: var(--tone); font-size: 12px; font-weight: 550; white-space: nowrap }
.notice { padding: 10px 14px; border-radius: 8px; border: 1px solid color-mix(in srgb, var(--tone) 35%, var(--card)) }
.toned { color: var(--tone) }
.stale::before { content: 'This page could not refresh itself, and may be out of date.'; color: var(--bad); font-weight: 600 }
.filters { display: grid; grid-template-columns: repeat(auto-fill, minmax(250px, 1fr)); gap: 10px 12px }
.check { display: flex; align-items: baseline; gap: 8px; font-weight: 400 } .check input { width: auto; height: auto }
ul { margin: 0; padding-left: 20px } .lanes details { margin-block: 2px }

label { display: grid; gap: 4px; font-weight: 500 }
input, select, textarea, button, .button {
  padding: 6px 11px; border: 1px solid var(--edge); border-radius: 6px; background: var(--card); color: inherit; font: inherit;
}
input, select, textarea { width: 100%; font-weight: 400 } select, .fields :is(input, button) { height: 34px }
button, .button { display: inline-block; cursor: pointer; font-size: 13px; font-weight: 500; white-space: nowrap }
button:hover, .button:hover { border-color: var(--info); text-decoration: none } button:disabled { opacity: .5 }
.primary { background: var(--info); border-color: var(--info); color: var(--card) }
.fields { align-items: end } summary { cursor: pointer; color: var(--muted); font-size: 13px } summary ~ * { margin-top: 8px }

.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(215px, 1fr)); gap: 12px }
.tile { display: block; padding: 12px 14px 8px; color: inherit } .tile:hover { border-color: var(--edge); text-decoration: none }
.tile b { display: block; font-size: 20px } .tile small { display: block }
.tile .axis { display: flex; justify-content: space-between; font-size: 11px }
.chart { display: block; width: 100%; height: 40px; margin: 6px 0 4px; overflow: visible }
.chart path { fill: none; stroke: var(--tone); stroke-width: 1.5; vector-effect: non-scaling-stroke; stroke-linecap: round }
.chart .area { fill: var(--tone); opacity: .1; stroke: none } .chart .now { stroke-width: 6 }
.split { display: block; width: 100%; height: 26px; border-radius: 6px }
.split rect { fill: var(--tone); stroke: var(--card); stroke-width: 2; opacity: .85 }
.diagram { display: block; width: 100%; max-width: 860px; margin: auto; font-size: 12px }
.diagram + p { display: none }
.diagram rect { fill: var(--card); stroke: var(--edge) } .diagram text { fill: var(--muted); text-anchor: middle }
.diagram .move { fill: none; stroke: var(--edge) } .diagram marker path { fill: context-stroke }
.diagram .taken { stroke: var(--info); stroke-width: 1.6 }
.diagram .been rect { stroke: var(--info) } .diagram .been text { fill: var(--text) }
.diagram .here rect { fill: var(--tone); stroke: var(--tone) } .diagram .here text { fill: var(--card); font-weight: 600 }
.lanes { table-layout: fixed } .lanes th:first-child { width: 130px }
.lanes td { padding-block: 5px; border-top: 0; white-space: normal; overflow-wrap: anywhere; font-size: 13px }
.lanes :is(td, th) + * { border-left: 1px solid var(--line) } .lanes th { border-bottom: 1px solid var(--line) }
.lanes abbr { color: var(--muted); font: 11px var(--mono); text-decoration: none; white-space: nowrap }
.lanes tbody tr:hover { background: var(--page) } .lanes .lane { display: none }
.lanes .commit { margin-left: -17px; padding-left: 14px; border-left: 3px solid var(--tone) }
${BARS_STYLE}
@media (max-width: 720px) {
  .top > *, main { padding-inline: 12px } nav { gap: 0 16px } .top [role=search] { order: 3 } .top .who { margin-left: auto }
  .tiles { grid-template-columns: 1fr 1fr } .tile b { font-size: 17px }
  .diagram, .scroll thead, .scroll td:empty { display: none } .diagram + p { display: block }
  .scroll tr { display: block; padding-block: 8px } .scroll tr + tr { border-top: 1px solid var(--line) }
  .scroll td { display: flex; align-items: baseline; gap: 4px; padding-block: 2px; border: 0; white-space: normal }
  .scroll td::before { content: attr(data-name); flex: 0 0 88px; color: var(--muted); font-size: 12px; text-align: left }
  .scroll td > * { min-width: 0; overflow-wrap: anywhere } .grow { flex-basis: 100% } header > h2.grow { flex-basis: 160px }
  .lanes thead, .lanes td:empty { display: none } .lanes, .lanes :is(tbody, tr, td) { display: block; border-left: 0 }
  .lanes td + td { margin-left: 16px; padding-top: 0 } .lanes .lane { display: inline }
}
`;
