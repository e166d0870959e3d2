import type { ComponentChildren } from 'preact';
import type { Sheet } from '../../model/generated/sheet.js';
import { SITE_HINTS } from '../../model/hints.js';
import { count } from '../../model/wording.js';
import { PageHeading, Section } from '../../web/ui/layout.js';
import { Command, Facts, Message, Notice, Stats, Terms } from '../../web/ui/text.js';
import { type Block, list, section } from '../document/blocks.js';
import { Blocks } from '../document/html.js';
import { costOrRequests, dateText, gapText, intervalText, p95Text } from '../figures.js';
import { disclosures, ladders } from '../sheet-details.js';
import { mainFacts, provenanceFacts, signerText } from '../sheet-facts.js';
import { CLASS_MEANINGS, paceTerms, runTerms } from '../terms.js';
import { Attempts } from './attempts.js';
import type { Content, Place } from './frame.js';
import { type Entry, labelOf } from './outline.js';
import { ContestLink, contestName, Standing } from './parts.js';
import { agentPath, runPaths } from './paths.js';
import { Episodes } from './run-episodes.js';

/** What a run's page has beyond its row of the report. */
export interface RunDetails {
  /** With its held-out games hidden. */
  sheet: Sheet;
  /** The ids of the episodes that have a page at the run's `paths.replay`. */
  replays?: ReadonlySet<string>;
  /** Whether there is a file at the run's `paths.bundle`. */
  hasBundle?: boolean;
  /** The paths of the trust file and of the run's rubric, where the site has them. */
  judgedBy?: { trust: string; rubric?: string };
  /** More sections, which go after the episodes. `root` goes before a path, to make it a link. */
  more?(root: string): ComponentChildren;
}

function Headline({ run, board }: Entry) {
  const { score, rank, interval, gap, latency, cost } = run;
  return (
    <Stats
      stats={[
        score === null
          ? { label: 'Score', value: 'None', note: run.incomplete }
          : {
              label: 'Score',
              value: `${score} of ${board.outOf}`,
              note: interval && `95% interval ${intervalText(interval)}`,
            },
        rank !== null && { label: 'Rank', value: rank, note: `among ${board.class} runs` },
        gap && { label: 'Gap', value: gapText(gap), note: 'public less held-out' },
        latency && { label: 'p95', value: p95Text(latency), note: 'from picture to answer' },
        cost && { label: 'Cost', value: costOrRequests(cost), note: count(cost.requests, 'request') },
      ]}
    />
  );
}

/** From the report, which judges trust. The sheet's own word on its standing is anyone's to write. */
function WhyItStands({ entry: { run, board }, sheet }: { entry: Entry; sheet: Sheet }) {
  const why =
    board.class === 'provisional' ? (
      <ul>
        {run.provisionalBecause.map((reason) => (
          <li key={reason}>
            <Message>{reason}</Message>
          </li>
        ))}
      </ul>
    ) : (
      CLASS_MEANINGS[board.class]
    );
  const sealers = sheet.signers.map((signer): [string, string] => [
    signer.sealed === 'run' ? 'Run sealed by' : 'Submitted by',
    signerText(signer),
  ]);
  return (
    <Facts
      rows={[
        ['Standing', <Standing key="standing" of={board.class} />],
        ['Why', why],
        ...(sealers.length > 0 ? sealers : [['Run sealed by', 'nobody'] as const]),
        ['Also claimed by', run.alsoClaimedBy.map(({ agent, key }) => `${agent} (${key})`).join(', ')],
        [
          'Verified by',
          run.verifier ?? "No listed verifier sealed this sheet, so all on this page is its author's word.",
        ],
        ['Verified on', run.verifiedAt && dateText(run.verifiedAt)],
      ]}
    />
  );
}

function CheckAgain({ root, bundle, sheet, judgedBy }: RunDetails & { root: string; bundle: string }) {
  const { rubric, episodes } = sheet;
  // A built-in rubric's name is a plain word. Any other sheet's rubric may be named anything.
  const isBuiltIn = rubric?.builtIn && /^\w[\w.-]*$/.test(rubric.name);
  const isReviewed = episodes.some(({ reviews }) => reviews?.length);
  const download = (path: string | undefined, name: string, words: string, style = 'button') =>
    path && (
      <a class={style} href={root + path} download={name}>
        {words}
      </a>
    );
  const command = SITE_HINTS.verifyAgain(isBuiltIn ? rubric.name : 'rubric.json', judgedBy && 'trust.json');
  return (
    <Section title="Check it yourself" about="The bundle has all of this run's evidence.">
      <p>
        {download(bundle, 'bundle.zip', 'Download the bundle', 'button primary')}{' '}
        {!isBuiltIn && download(judgedBy?.rubric, 'rubric.json', 'Its rubric')}{' '}
        {download(judgedBy?.trust, 'trust.json', 'The trust file')}
      </p>
      <Command>{command}</Command>
      <p class="about small">
        {!isBuiltIn && !judgedBy?.rubric && "The rubric is the operator's own: ask them for its folder. "}
        {!judgedBy && "Without the operator's trust file, your sheet says provisional. "}
        {isReviewed && "Without the operator's reviews, your sheet has the automatic verdicts."}
      </p>
    </Section>
  );
}

function withoutFacts(block: Block, labels: readonly string[]): Block {
  return block.kind === 'facts' ? { ...block, rows: block.rows.filter(([label]) => !labels.includes(label)) } : block;
}

function sheetBlocks(sheet: Sheet): Block[] {
  return [
    ...section('Notes', list(sheet.notes)),
    ...ladders(sheet),
    ...section('This sheet proves', list(sheet.proves)),
    ...section('It does not prove', list(sheet.doesNotProve)),
    ...section('Provenance', [withoutFacts(provenanceFacts(sheet), ['Run sealed by', 'Submitted by'])]),
  ];
}

export function runPage({ site, root }: Place, entry: Entry, details: RunDetails): Content {
  const { run, contest } = entry;
  const [paths, label] = [runPaths(run), labelOf(entry)];
  const { sheet, replays = new Set(), hasBundle, more } = details;
  const first = sheet.episodes.find(({ id }) => replays.has(id));
  const eyebrow = (
    <>
      A run in <ContestLink contest={contest} root={root} />
    </>
  );
  const body = (
    <>
      <PageHeading eyebrow={eyebrow} title={label}>
        {first && (
          <a class="button primary watch" href={root + paths.replay(first.id)}>
            Watch it play
          </a>
        )}
        <a class="button" href={root + agentPath(run)}>
          Agent's runs
        </a>
        <a class="button" href={`${root}${contest.paths.compare}#a=${runPaths(entry.mean ?? run).name}`}>
          Compare
        </a>
      </PageHeading>
      <Headline {...entry} />
      <WhyItStands entry={entry} sheet={sheet} />
      {sheet.problems.map(({ message, code }, at) => (
        <Notice key={at} tone="bad" title={code}>
          <Message>{message}</Message>
        </Notice>
      ))}
      <Attempts root={root} entry={entry} />
      <Section title="Episodes" id="episodes">
        <Episodes root={root} entry={entry} episodes={sheet.episodes} replays={replays} />
      </Section>
      {more?.(root)}
      <Blocks blocks={[...section('Shared inputs', list(site.sharedBy(run.id))), ...disclosures(sheet)]} />
      {hasBundle && <CheckAgain {...details} root={root} bundle={paths.bundle} />}
      <Section title="Details">
        <Blocks blocks={[withoutFacts(mainFacts({ ...sheet, trust: run.trust }), ['Standing'])]} />
        <Terms
          terms={[
            ...paceTerms([sheet.pace]),
            ...runTerms([run], ['95% interval', 'Weighted', 'p50', 'p95', 'Gap', 'Cost', 'Trust']),
          ]}
        />
      </Section>
      <Blocks blocks={sheetBlocks(sheet)} />
      <a href={root + paths.sheet}>The sheet, as JSON</a>
    </>
  );
  return { title: `${label} in ${contestName(contest)}`, part: 'Leaderboard', body };
}
