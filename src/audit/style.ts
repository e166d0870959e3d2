import { PAGE_STYLE } from '../report/document/page.js';

export const VIEWER_STYLE = `${PAGE_STYLE}
main { max-width: 1320px; padding-top: 16px; }
[hidden] { display: none !important; }
a { color: var(--accent); }
button, input, select { font: inherit; color: inherit; background: var(--card); border: 1px solid var(--line); border-radius: 6px; height: 32px; padding: 0 10px; }
button { cursor: pointer; } button:hover { border-color: var(--accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
kbd { font: 12px ui-monospace, monospace; border: 1px solid var(--line); border-bottom-width: 2px; border-radius: 4px; padding: 1px 5px; background: var(--page); }

header { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 12px; }
header h1 { margin: 0; } header p { margin: 0; }
.verdict { font-weight: 650; padding: 1px 12px; border-radius: 99px; background: color-mix(in srgb, currentColor 13%, transparent); }
.private { margin-left: auto; font-size: 13px; }
.findings { list-style: none; padding: 8px 14px; border-left: 4px solid; }
.findings a { white-space: nowrap; }
.findings li { color: var(--ink); padding: 1px 0; } .findings li.muted { color: var(--muted); }

.player { padding: 12px; overflow: visible; }
.timeline { display: grid; grid-template-columns: 72px minmax(0, 1fr); gap: 3px 0; font-size: 12px; color: var(--muted); align-items: center; }
.lanes { grid-column: 2; grid-row: 1 / span var(--rows); display: grid; grid-template: subgrid / minmax(0, 1fr); position: relative; cursor: pointer; touch-action: pan-y; user-select: none; }
.lanes > canvas { display: block; width: 100%; height: 12px; align-self: center; background: var(--track); border-radius: 2px; }
.strip { display: flex; gap: 2px; height: 64px; }
.strip canvas { flex: 1; min-width: 0; height: 100%; object-fit: contain; background: #0c0e14; border-radius: 3px; }
.marks { position: relative; height: 18px; background: linear-gradient(var(--line), var(--line)) center / 100% 1px no-repeat; }
.marks a { position: absolute; top: 2px; width: 14px; height: 14px; margin-left: -7px; border-radius: 50%; border: 2px solid var(--card); background: var(--muted); }
.marks .note, .marks .discarded { scale: 0.7; } .marks .win { background: var(--good); z-index: 1; } .marks .loss { background: var(--ink); }
.marks .doubt { background: var(--warn); z-index: 2; } .marks .trouble { background: var(--bad); border-radius: 2px; rotate: 45deg; z-index: 3; }
.scale { display: grid; grid-template-columns: 1fr 2fr 2fr 2fr 1fr; text-align: center; font-variant-numeric: tabular-nums; }
.scale :first-child { text-align: left; } .scale :last-child { direction: rtl; text-align: right; } .scale span { min-width: 0; }
.playhead { position: absolute; top: -4px; bottom: 18px; width: 2px; margin-left: -1px; background: var(--accent); box-shadow: 0 0 0 1px var(--card); pointer-events: none; }
.controls { display: flex; flex-wrap: wrap; align-items: center; gap: 6px; margin: 8px 0 12px; }
#position { color: var(--ink); }
.controls svg { display: block; width: 14px; height: 14px; fill: currentColor; }
#play { background: var(--accent); border-color: var(--accent); color: var(--card); padding: 0 18px; }
#play[aria-pressed="true"] .start, #play[aria-pressed="false"] .pause { display: none; }
#position { width: 8.5em; text-align: right; font-variant-numeric: tabular-nums; } #position:invalid { border-color: var(--bad); }
#copy-link { margin-left: auto; }

.stage { display: grid; grid-template-columns: minmax(0, 1fr) 400px; gap: 16px; }
.panes { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); gap: 10px; align-content: start; }
.panes figure { display: grid; grid-row: span 2; grid-template: subgrid / minmax(0, 1fr); gap: 0; }
figure { margin: 0; min-width: 0; } figcaption { font-size: 13px; color: var(--muted); overflow-wrap: anywhere; }
figcaption b, .stage h3 { color: var(--ink); font-size: 13px; } .stage h3 { margin: 0 0 2px; }
.screen { position: relative; background: #0c0e14; border-radius: 6px; overflow: hidden; margin: 2px 0; }
.screen canvas { display: block; width: 100%; } .panes canvas { max-height: 500px; object-fit: contain; }
.panes canvas.small { image-rendering: pixelated; } .panes .stand-in canvas { opacity: 0.55; }
.screen p { position: absolute; inset: 0; margin: 0; padding: 12px; display: grid; place-content: center; text-align: center; font-size: 13px; color: #aab4c5; background: #0c0e14; }
.stage.wide, .stage:has(aside:empty) { grid-template-columns: minmax(0, 1fr); }
aside { font-size: 13px; display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 300px), 1fr)); gap: 0 16px; align-content: start; align-items: start; }
aside > * { min-width: 0; }
aside dl { margin: 0 0 10px; padding: 8px 10px; gap: 1px 12px; grid-template-columns: max-content 1fr; background: var(--page); } aside dd { margin: 0; }
.log { list-style: none; margin: 0 0 10px; padding: 0; font: 12.5px/1.65 ui-monospace, monospace; }
.log a { display: flex; gap: 10px; padding: 0 6px; border-radius: 3px; color: inherit; text-decoration: none; } .log a:hover { background: var(--track); }
.log span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; } .log i { font-style: normal; color: var(--muted); flex: none; }
.log .latest { background: color-mix(in srgb, var(--accent) 14%, transparent); } .log .latest span { white-space: normal; max-height: 8.25em; overflow-y: auto; }
.log .coming { color: var(--muted); } .log :not(.coming) + .coming { border-top: 2px solid var(--accent); }
.keys { margin: 10px 0 0; font-size: 12.5px; } .keys span { margin-right: 12px; white-space: nowrap; line-height: 2; }

.sighting { padding: 10px 14px; } .sighting h3, .sighting p { margin: 0; }
.frames { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 10px; margin-top: 6px; } .frames:empty { display: none; }
.region { position: absolute; outline: 2px solid #ff3df0; }
.region::before { content: attr(data-number); position: absolute; top: -2px; left: -2px; padding: 0 4px; font-size: 11px; color: #000; background: #ff3df0; }
.frames ol { margin: 0; padding-left: 20px; } .frames q { color: var(--ink); }
#review { padding: 12px 14px; display: flex; flex-wrap: wrap; gap: 8px; }
#review select { max-width: 100%; } #reason { flex: 1 1 220px; }
#command { flex-basis: 100%; padding: 10px 12px; border-radius: 6px; background: var(--page); white-space: pre-wrap; overflow-wrap: anywhere; user-select: all; }
@media (max-width: 900px) { .stage { grid-template-columns: minmax(0, 1fr); } .private { margin-left: 0; flex-basis: 100%; } }
@media (max-width: 560px) {
  main { padding-inline: 8px; } .player { padding: 10px 8px; } .keys { display: none; } .strip { height: 40px; }
  .timeline { grid-template-columns: 62px minmax(0, 1fr); font-size: 11px; } #copy-link { margin-left: 0; } #position { width: 7.5em; }
  thead { display: none; } tr { display: flex; flex-wrap: wrap; gap: 0 12px; padding: 6px 10px; } tr + tr { border-top: 1px solid var(--line); }
  td { border: 0; padding: 0; } td:first-child { flex: 1; font-weight: 600; } td:last-child { flex-basis: 100%; white-space: normal; overflow-wrap: anywhere; }
  .panes { grid-auto-flow: row; grid-template-columns: repeat(auto-fit, minmax(45%, 1fr)); } .frames { grid-template-columns: minmax(0, 1fr); }
}
`;
