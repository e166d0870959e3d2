import type { SightedFrame, Sighting } from '../model/generated/audit.js';
import { VIEWER_HINTS } from '../model/hints.js';
import { type Axis, describePosition, linkTo, locate } from '../model/position.js';
import { exactTime } from '../model/wording.js';
import { html, type Markup } from '../report/html.js';
import { reviewCommand } from '../web/viewer/review-command.js';
import type { ViewerData } from '../web/viewer/view.js';
import { AUDIT_TONES, divergenceText, NO_REVIEW } from './blocks.js';
import { type AuditData, sightingLabel } from './view.js';

function link(axis: Axis, position: number, text = describePosition(axis, position)): Markup {
  return html`<a href="${linkTo(axis, position)}">${text}</a>`;
}

export function hasPlayer({ tracks, inputs, decisions }: ViewerData): boolean {
  return tracks.length + inputs.length + decisions.length > 0;
}

export function headerMarkup({ report, problems }: AuditData, view: ViewerData, notes: readonly string[]): Markup {
  const tone = AUDIT_TONES[report.verdict];
  const divergence = divergenceText(report);
  const listed = problems.map((problem) => {
    const position = hasPlayer(view) ? locate(view.axis, problem) : null;
    const jump = position !== null && link(view.axis, position, `Go to ${describePosition(view.axis, position)}`);
    return html`<li><code class="${tone}">${problem.code}</code> ${problem.message} ${jump}</li>`;
  });
  const items = [
    divergence && html`<li><b>${divergence}</b></li>`,
    ...listed,
    ...notes.map((note) => html`<li class="muted">${note}</li>`),
  ];
  return html`<header><h1>${report.episode.id}</h1><p class="verdict ${tone}">${report.verdict}</p>
<p class="muted">${[report.agent, report.pace, report.rubric?.name].filter(Boolean).join(' · ')}</p>
<p class="private warn">${report.private}</p></header>
${items.some(Boolean) && html`<ul class="card findings ${tone}">${items}</ul>`}`;
}

const KEYS: [keys: string[], does: string][] = [
  [['Space'], 'play'],
  [['←', '→'], 'step'],
  [['Shift', '←', '→'], 'a second'],
  [['[', ']'], 'input'],
  [['P', 'N'], 'mark'],
  [['T'], 'the trouble'],
  [['Home', 'End'], 'ends'],
  [['G'], 'go to'],
];

/** The frame of the player, which the script fills. */
export function playerMarkup({ axis, trouble, tracks }: ViewerData): Markup {
  const button = (id: string, label: string, path: string) =>
    html`<button id="${id}" title="${label}" aria-label="${label}"><svg viewBox="0 0 14 14"><path d="${path}"/></svg></button>`;
  const ticked = axis.unit === 'tick';
  const speeds = [0.25, 1, 4, 16].map(
    (speed) => html`<option value="${speed}"${speed === 1 && html` selected`}>${speed}×</option>`,
  );
  return html`<section class="card player" id="player">
<div class="timeline" id="timeline"></div>
<div class="controls">
${button('back', 'One frame back', 'M2 1h2v12H2zM12 1v12L5 7z')}
<button id="play" title="Play or pause" aria-label="Play" aria-pressed="false"><svg viewBox="0 0 14 14"><path class="start" d="M2 0v14l11-7z"/><path class="pause" d="M2 1h4v12H2zM8 1h4v12H8z"/></svg></button>
${button('forward', 'One frame on', 'M10 1h2v12h-2zM2 1v12l7-6z')}
<select id="speed" aria-label="Speed">${speeds}</select>
<label class="muted">${ticked ? 'Tick' : 'Time'} <input id="position" autocomplete="off"> of ${ticked ? axis.last : exactTime(axis.last)}</label>
${trouble !== null && html`<button id="trouble" class="bad">Go to the trouble</button>`}
<button id="copy-link">Copy link</button>
</div>
<div class="stage${tracks.length !== 1 && ' wide'}"><div class="panes" id="panes"></div><aside id="log"></aside></div>
<p class="keys muted">${KEYS.map(([keys, does]) => html`<span>${keys.map((key) => html`<kbd>${key}</kbd> `)}${does}</span> `)}</p>
<noscript>The frames need JavaScript.</noscript>
</section>`;
}

function frameMarkup(axis: Axis, frame: SightedFrame): Markup {
  const at = locate(axis, frame) ?? 0;
  const boxes = frame.regions.map(({ region }, n) => {
    const [left, top, width, height] = region.map((share) => `${(share * 100).toFixed(2)}%`);
    return html`<span class="region" data-number="${n + 1}" style="left:${left};top:${top};width:${width};height:${height}"></span>`;
  });
  const readings = frame.regions.map(
    ({ reading }) =>
      html`<li>${reading === null ? 'not read' : reading === '' ? 'no text' : html`<q>${reading}</q>`}</li>`,
  );
  return html`<figure><div class="screen" data-still="${at}"><canvas></canvas>${boxes}<p></p></div>
<figcaption>${link(axis, at)} · ${Math.round(frame.likeness * 100)}% like the screenshot<ol>${readings}</ol></figcaption></figure>`;
}

/** The positions of the frames that show a sighting. A flash has none of its own, so its first moment stands in. */
export function stillPositions(axis: Axis, sighting: Sighting): number[] {
  return (sighting.frames.length > 0 ? sighting.frames : [sighting]).map((each) => locate(axis, each) ?? 0);
}

function sightingMarkup(axis: Axis, sighting: Sighting): Markup {
  const tone = { win: 'good', loss: '', progress: 'good', doubt: 'warn', discarded: 'muted', 'nearest-miss': 'muted' }[
    sighting.kind
  ];
  const [at = 0] = stillPositions(axis, sighting);
  const bare = html`<figure><div class="screen" data-still="${at}"><canvas></canvas><p></p></div></figure>`;
  return html`<section class="card sighting"><h3>${link(axis, at)} <span class="${tone}">${sightingLabel(sighting)}</span></h3>
${sighting.cause && html`<p class="muted">${sighting.cause}</p>`}
<div class="frames">${sighting.frames.length > 0 ? sighting.frames.map((frame) => frameMarkup(axis, frame)) : bare}</div></section>\n`;
}

export function sightingsMarkup(axis: Axis, sightings: readonly Sighting[]): Markup {
  const group = (title: string, ...kinds: Sighting['kind'][]) => {
    const some = sightings.filter(({ kind }) => kinds.includes(kind));
    return some.length > 0 && html`<h2>${title}</h2>${some.map((each) => sightingMarkup(axis, each))}`;
  };
  return html`${group('In doubt', 'doubt')}${group('Results', 'win', 'loss', 'progress')}${group('Nearest miss', 'nearest-miss')}${group('Discarded candidates', 'discarded')}`;
}

export function reviewMarkup({ review }: ViewerData): Markup {
  if (!review) return html`<h2>Review</h2><p class="muted">${NO_REVIEW}</p>`;
  const { rungs } = review;
  // Nothing is chosen at first, so that a command copied in haste settles nothing.
  const choices = rungs.map(
    (rung) => html`<option>${rung === 'none' ? 'It earned no rung' : `It earned up to ${rung}`}</option>`,
  );
  return html`<h2>Review</h2>
<p class="muted">Run this in the folder where the audit was made. It signs your decision, which <code>${VIEWER_HINTS.applyReviews}</code> applies and discloses.</p>
<div class="card" id="review">
<select id="decision" aria-label="Decision">${rungs.length > 0 && html`<option>Choose a decision</option>`}${choices}<option>Reject it</option></select>
<input id="reason" aria-label="Reason" placeholder="Your reason, which the sheet will show" maxlength="2000">
<button id="copy-command">Copy</button>
<code id="command">${reviewCommand(review, rungs.length > 0 ? 'RUNG' : null)}</code></div>`;
}
