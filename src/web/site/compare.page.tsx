import { useEffect, useState } from 'preact/hooks';
import { mount, pageData } from '../ui/mount.js';
import { Compare, type Comparison } from './compare.js';

const comparison = pageData<Comparison>();

/** The choice is kept in the address, so that it can be shared, and Back undoes it. */
function ChosenInAddress() {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener('hashchange', () => setHash(location.hash)), []);
  const given = new URLSearchParams(hash.slice(1));
  return (
    <Compare
      {...comparison}
      chosen={{ a: given.get('a'), b: given.get('b') }}
      onChoose={(chosen) => {
        location.hash = new URLSearchParams(chosen).toString();
        setHash(location.hash);
      }}
    />
  );
}

mount(<ChosenInAddress />, 'compare');
