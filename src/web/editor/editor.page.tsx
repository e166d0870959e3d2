import { Shell } from '../ui/layout.js';
import { mount } from '../ui/mount.js';
import { Advice } from './advice.js';
import { call, refusalOf } from './call.js';
import { Editor } from './editor.js';

call('open', {})
  .then(
    (opened) => <Editor opened={opened} />,
    (error: unknown) => <Advice refusal={refusalOf(error)} title="The rubric cannot be opened" role="alert" />,
  )
  .then((page) => mount(<Shell links={[{ label: 'Rubric editor', href: '.', current: true }]}>{page}</Shell>));
