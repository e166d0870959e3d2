import { dateText, shortDigest } from '../../report/figures.js';
import { Section } from '../../web/ui/layout.js';
import { Facts } from '../../web/ui/text.js';
import type { DisputeView } from '../api.js';

function outcomeOf({ answer }: DisputeView): string {
  if (!answer) return 'Open. It waits for a reviewer.';
  const how = answer.review === null ? 'Dismissed' : `Answered with the review ${shortDigest(answer.review)}`;
  return `${how} by ${answer.reviewer}, on ${dateText(answer.at)}.`;
}

export function disputesSection(disputes: readonly DisputeView[]) {
  if (disputes.length === 0) return null;
  return (
    <Section title="Disputes" id="disputes" about="A dispute changes no score. Only a reviewer's signed review does.">
      {disputes.map((dispute) => (
        <Facts
          key={dispute.id}
          rows={[
            ['Episode', dispute.episode],
            ['Opened by', `${dispute.entrant}, on ${dateText(dispute.openedAt)}`],
            ['Their reason', dispute.reason],
            ['Outcome', outcomeOf(dispute)],
            ["The reviewer's reason", dispute.answer?.reason],
          ]}
        />
      ))}
    </Section>
  );
}
