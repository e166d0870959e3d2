import { messageOf } from '../../model/errors.js';
import { mount, pageData } from '../ui/mount.js';
import { Notice } from '../ui/text.js';
import type { Exhibit } from './exhibit.js';
import { fetchGame } from './load.js';
import { Practice } from './practice.js';

const exhibit = pageData<Exhibit>();

fetchGame(exhibit.name).then(
  (game) => mount(<Practice game={game} exhibit={exhibit} />, 'practice'),
  (error: unknown) =>
    mount(
      <Notice tone="bad" role="alert">
        {messageOf(error)}
      </Notice>,
      'practice',
    ),
);
