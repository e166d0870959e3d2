import { PageHeading, Shell } from '../../web/ui/layout.js';
import { renderPage } from '../../web/ui/page.js';
import type { Refusal } from '../http/refusal.js';

/** What a visitor's browser shows in place of a page that it cannot have. */
export function refusalPage({ message, hint }: Refusal, name?: string): string {
  const body = (
    <Shell name={name} home="/">
      <PageHeading title={message} about={hint} />
      <a href="/">The leaderboard</a>
    </Shell>
  );
  return renderPage({ title: message, body });
}
