import { Badge } from '../ui/text.js';

/** What the gallery says of a game without loading it. */
export interface Exhibit {
  name: string;
  title: string;
  brief: string;
  tags: readonly string[];
  limitTicks: number;
}

export function Tags({ tags }: Pick<Exhibit, 'tags'>) {
  return (
    <ul class="tags" aria-label="Tags">
      {tags.map((tag) => (
        <li key={tag}>
          <Badge>{tag}</Badge>
        </li>
      ))}
    </ul>
  );
}
