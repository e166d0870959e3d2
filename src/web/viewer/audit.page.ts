import { startPlayer } from './controls.js';
import { byId, copyOnClick } from './dom.js';
import { type ReviewCall, reviewCommand } from './review-command.js';
import type { ViewerData } from './view.js';

/** Keeps the command in step with the decision and the reason above it. */
function startReviewForm(call: ReviewCall): void {
  const decision = byId('decision', HTMLSelectElement);
  const reason = byId('reason', HTMLInputElement);
  const command = byId('command', HTMLElement);
  const choices = call.rungs.length > 0 ? ['RUNG', ...call.rungs] : [];
  byId('review', HTMLElement).addEventListener('input', () => {
    command.textContent = reviewCommand(call, choices[decision.selectedIndex] ?? null, reason.value.trim());
  });
  copyOnClick(byId('copy-command', HTMLButtonElement), () => command.textContent ?? '');
}

const view: ViewerData = JSON.parse(byId('view', HTMLScriptElement).text);
if (view.review) startReviewForm(view.review);
if (document.getElementById('player')) startPlayer(view);
