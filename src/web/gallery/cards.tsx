import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../model/wording.js';
import { Field } from '../ui/controls.js';
import { PageHeading } from '../ui/layout.js';
import { Notice } from '../ui/text.js';
import { type Exhibit, Tags } from './exhibit.js';
import { GALLERY_ROOT, practicePath } from './paths.js';

interface CardsProps {
  exhibits: readonly Exhibit[];
  /** Only a page whose script runs has previews, and controls that work. */
  live?: { preview(game: string): ComponentChildren; controls: ComponentChildren };
}

export function Cards({ exhibits, live }: CardsProps) {
  const [words, setWords] = useState('');
  const [tag, setTag] = useState('');
  const wanted = words.toLowerCase().split(/\s+/);
  const hasWords = ({ title, brief, tags }: Exhibit) =>
    wanted.every((word) => [title, brief, ...tags].join(' ').toLowerCase().includes(word));
  const shown = exhibits.filter((exhibit) => (tag === '' || exhibit.tags.includes(tag)) && hasWords(exhibit));
  const tags = [...new Set(exhibits.flatMap((exhibit) => exhibit.tags))].sort();
  return (
    <>
      <PageHeading
        title="Gallery"
        about="The games as agents get them: a picture and a short brief. Each preview is the game's own solver at play. Choose one to try it yourself, at any pace."
      />
      {live && (
        <div class="filters">
          <Field label="Search">
            <input type="search" value={words} onInput={({ currentTarget }) => setWords(currentTarget.value)} />
          </Field>
          <Field label="Tag">
            <select value={tag} onChange={({ currentTarget }) => setTag(currentTarget.value)}>
              <option value="">Any</option>
              {tags.map((each) => (
                <option key={each}>{each}</option>
              ))}
            </select>
          </Field>
          <span class="muted" role="status">
            {count(shown.length, 'game')}
          </span>
          {live.controls}
        </div>
      )}
      {shown.length === 0 && <Notice>No game has all of that.</Notice>}
      <div class="exhibits">
        {shown.map(({ name, title, brief, tags }) => (
          <article key={name} class="card">
            {live?.preview(name)}
            <h2>
              <a href={GALLERY_ROOT + practicePath(name)}>{title}</a>
            </h2>
            <p>{brief}</p>
            <Tags tags={tags} />
          </article>
        ))}
      </div>
    </>
  );
}
